#include "regions/placement.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"
#include "formats/samples/samples.h"
#include "platform/paths.h"

namespace tensorscope {
namespace {

int long_axis_count(const StackShape& stack) {
    return (stack.channels > 1 ? 1 : 0) + (stack.slices > 1 ? 1 : 0) + (stack.frames > 1 ? 1 : 0);
}

std::string stack_in_words(const StackShape& stack) {
    std::vector<std::string> axes;
    if (stack.channels > 1) axes.push_back(fmt::format("{} channels", stack.channels));
    if (stack.slices > 1) axes.push_back(fmt::format("{} slices", stack.slices));
    if (stack.frames > 1) axes.push_back(fmt::format("{} time points", stack.frames));
    return axes.empty() ? "one plane" : join(axes, " and ");
}

/// The axes of `image` that the pages of `masks` run along, in their order. Nothing if none fit.
std::optional<StackShape> paired_axes(const StackShape& masks, const StackShape& image) {
    const auto fits = [&](Index StackShape::* axis) {
        return masks.*axis == 1 || masks.*axis == image.*axis;
    };
    const bool fit = fits(&StackShape::channels) && fits(&StackShape::slices) && fits(&StackShape::frames);
    // A file with one axis seldom names it with care: a plain stack says Z, and some programs say channels.
    const bool named_with_care = long_axis_count(masks) > 1 || masks.frames > 1;
    if (fit && named_with_care) return masks;
    if (long_axis_count(masks) > 1 && long_axis_count(image) > 1) return std::nullopt;
    const std::array<StackShape, 5> candidates{
        {{},
         {.slices = image.slices},
         {.frames = image.frames},
         {.slices = image.slices, .frames = image.frames, .order = image.order},
         image}};
    for (const StackShape& axes : candidates) {
        if (axes.page_count() == masks.page_count()) return axes;
    }
    return std::nullopt;
}

}  // namespace

std::string owner_name(const Path& image) {
    if (image.empty() || is_sample(image) || is_standard_stream(image)) return image.string();
    const Path named = image.has_filename() ? image : image.parent_path();
    return tidy_path(real_name(named)).string();
}

PlaneAddress plane_address(const ImageFile& file, Index page, bool is_projection) {
    const PagePlace place = file.place_of(page);
    return {.owner = {owner_name(file.path()), place.series},
            .stack = file.series_of(page).stack,
            .position = place.position,
            .is_projection = is_projection,
            .page = page,
            .page_count = file.page_count(),
            .series_count = std::ssize(file.facts().series)};
}

RoiPlane plane_in(const StackShape& stack, RoiPlane plane) {
    if (const std::optional<Index> position = plane.position) {
        // As ImageJ's ROI Manager does: a slice if it can be, else a time point, else a page.
        if (stack.page_count() == 1) return {};
        if (*position >= stack.page_count() || (stack.slices > 1 && *position < stack.slices))
            return {.z = position};
        if (stack.frames > 1 && *position < stack.frames) return {.time = position};
        const auto [channel, z, time] =
            StackShape{stack.channels, stack.slices, stack.frames}.position_of(*position);
        plane = {channel, z, time};
    }
    if (stack.channels == 1) plane.channel.reset();
    if (stack.slices == 1) plane.z.reset();
    if (stack.frames == 1) plane.time.reset();
    return plane;
}

bool is_beyond(const StackShape& stack, const RoiPlane& plane) {
    const RoiPlane placed = plane_in(stack, plane);
    return placed.channel >= stack.channels || placed.z >= stack.slices || placed.time >= stack.frames;
}

RoiPlane plane_for_imagej(const StackShape& stack, const RoiPlane& plane) {
    if (long_axis_count(stack) != 1) return plane;
    const RoiPlane placed = plane_in(stack, plane);
    return {.position = std::max({placed.channel, placed.z, placed.time})};
}

bool belongs_to(const Roi& roi, const RoiOwner& image) {
    return roi.owner.is_shared() || roi.owner == image;
}

bool lies_on(const Roi& roi, const PlaneAddress& address, RegionPlanes rule) {
    if (!belongs_to(roi, address.owner)) return false;
    if (rule == RegionPlanes::all) return true;
    const RoiPlane plane = plane_in(address.stack, roi.plane);
    const auto [channel, z, time] = address.position;
    return (rule == RegionPlanes::any_channel || plane.channel.value_or(channel) == channel) &&
           (address.is_projection ? plane.z < address.stack.slices : plane.z.value_or(z) == z) &&
           plane.time.value_or(time) == time;
}

PlaneRegions regions_on(const RoiList& all, const PlaneAddress& address, RegionPlanes rule) {
    PlaneRegions found;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (lies_on(all.all()[i], address, rule)) {
            found.places.push_back(i);
        } else if (belongs_to(all.all()[i], address.owner)) {
            ++found.elsewhere;
        }
    }
    if (found.places.size() == all.size()) {
        found.rois = all;
    } else {
        for (const std::size_t place : found.places) found.rois.push_back(all.all()[place]);
    }
    return found;
}

Index paired_page(const ImageFile& masks, const PlaneAddress& address) {
    if (masks.page_count() == 1) return 0;
    const std::vector<ImageSeries>& all = masks.facts().series;
    const Index series = std::ssize(all) == address.series_count ? address.owner.series : 0;
    // Pages that differ in size may each have been read as a series.
    const bool is_one_run = all.size() > 1 && std::ssize(all) != address.series_count;
    const StackShape own = is_one_run ? StackShape{.slices = masks.page_count()} : all[series].stack;
    const std::optional<StackShape> axes = paired_axes(own, address.stack);
    const bool page_by_page = !axes && address.series_count > 1 && masks.page_count() == address.page_count;
    if (!axes && !page_by_page) {
        throw Error(
            "has {}, but the image has {}. It needs one page, or one for each slice, for each time point, or "
            "for each of both",
            long_axis_count(own) > 1 ? stack_in_words(own) : fmt::format("{} pages", own.page_count()),
            stack_in_words(address.stack));
    }
    if (address.is_projection && axes.value_or(address.stack).slices > 1) {
        throw Error("has a page for each slice, but the slices are combined by {}. Project it too",
                    setting("projection"));
    }
    if (page_by_page) return address.page;
    const auto [channel, z, time] = address.position;
    return masks.page_at({series}) + axes->page_at({axes->channels > 1 ? channel : 0,
                                                    axes->slices > 1 ? z : 0, axes->frames > 1 ? time : 0});
}

}  // namespace tensorscope
