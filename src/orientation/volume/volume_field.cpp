#include "orientation/volume/volume_field.h"

#include "core/error.h"
#include "core/text.h"
#include "orientation/analysis/masks.h"
#include "orientation/volume/volume_reduction.h"
#include "passes/placement.h"
#include "regions/labels.h"
#include "regions/mask.h"

namespace tensorscope {
namespace {

MaskedPlane masked_plane(const VolumeField& field, const VolumeSpecimen& specimen, Index z) {
    const auto source = [z](const std::vector<SourcePtr>& planes) {
        return planes.empty() ? nullptr : planes[z];
    };
    return {.input = volume_plane(specimen.input->volume, z),
            .picture = volume_plane(field.picture(), z),
            .tensor = volume_plane(field.maps(), z),
            .mask = source(specimen.masks),
            .threshold_plane = source(specimen.threshold_planes),
            .has_data_bar = specimen.input->info.data_bar_rows > 0};
}

void find_volume_threshold(Evaluator& evaluator, VolumeField& field, const VolumeSpecimen& specimen,
                           Job& job) {
    std::vector<NodePtr> planes;
    for (Index z = 0; z < field.maps()->depth; ++z) {
        const auto [image, blurred] = thresholded_plane(masked_plane(field, specimen, z), field.settings);
        field.thresholded.push_back(image);
        planes.push_back(blurred);
    }
    field.threshold = field.settings.threshold == MeasureSettings::Threshold::otsu
                          ? otsu_level(sample_of_planes(evaluator, planes, job), planes[0]->info) *
                                field.thresholded[0]->info.file_scale
                          : field.settings.level;
}

VolumePtr kept_voxels(const VolumeField& field, const VolumeSpecimen& specimen) {
    std::vector<NodePtr> planes;
    std::uint64_t key = hash_text("kept voxels");
    for (Index z = 0; z < field.maps()->depth; ++z) {
        const NodePtr kept =
            all_masks(masks_of(masked_plane(field, specimen, z), field.settings, field.threshold));
        if (!kept) return nullptr;
        key = hash_text(fmt::format("{} ", kept->key), key);
        planes.push_back(kept);
    }
    return make_volume(planes[0]->info, std::ssize(planes), field.maps()->z_step_um, key,
                       [planes](Index z) { return planes[z]; });
}

std::vector<std::int32_t> labels_of(const VolumeSpecimen& specimen, Job& job) try {
    return list_labels(specimen.label_planes, job);
} catch (const Error& fault) {
    if (std::string_view(fault.what()).starts_with(specimen.labels_name)) throw;
    throw Error("{}: {}", specimen.labels_name, fault.what());
}

}  // namespace

Image sample_of_planes(Evaluator& evaluator, const std::vector<NodePtr>& planes, Job& job) {
    constexpr Index patches_side = 256;
    constexpr Index most_voxels = Index{1} << 22;
    const Region bounds = planes[0]->info.bounds();
    const Index depth = std::ssize(planes);
    const bool whole = bounds.area() * depth <= most_voxels || bounds.area() <= patches_side * patches_side;
    const Index count = std::min(depth, most_voxels / (whole ? bounds.area() : patches_side * patches_side));
    Image sample;
    for (Index i = 0; i < count; ++i) {
        const Job::Step step(job, i, count);
        const NodePtr& plane = planes[(2 * i + 1) * depth / (2 * count)];
        const Image part = whole ? evaluator.read(plane, bounds, job)
                                 : evaluator.sample_patches(plane, bounds, patches_side, job);
        if (i == 0) sample = Image(part.region().area(), count, part.channels());
        std::ranges::copy(part.samples(), sample.row(i));
    }
    return sample;
}

bool measures_volumes(const Chain& chain) {
    return has_volume_pass(measured_chain(chain));
}

glm::dvec3 VolumeField::assumed_voxel() const {
    return tensor_settings().pixels == TensorPixels::physical ? voxel_shape(*picture()) : glm::dvec3(1);
}

std::size_t VolumeField::region_count() const {
    return has_regions() ? rois.size() + labels.size() : nothing_to_measure ? 0 : 1;
}

std::string VolumeField::region_name(std::size_t region) const {
    if (!has_regions()) return "";
    return region < rois.size() ? rois[region].name : std::to_string(labels[region - rois.size()]);
}

VolumeField bare_volume_field(const NodePtr& input, const Chain& chain) {
    Chain passes = measured_chain(chain);
    if (Plan(input, passes).result()->info.content != Content::tensor3) {
        throw Error(
            "a pass after 'tensor3' turns the structure tensor into something else, so it cannot be "
            "measured. Move that pass before 'tensor3', or remove it");
    }
    const auto tensor_pass =
        static_cast<std::size_t>(std::ranges::find_if(passes, makes_tensor) - passes.begin());
    passes.emplace_back(orientation3_pass());
    return {{input, std::move(passes)}, tensor_pass};
}

void with_volume_field(Evaluator& evaluator, const VolumeSpecimen& specimen, Job& job,
                       const std::function<void(const VolumeField&)>& use) {
    VolumeField field = bare_volume_field(specimen.input, specimen.chain);
    const MeasureSettings& settings = field.settings = specimen.settings;
    field.weighting = {.weight = settings.weight, .min_coherence = settings.min_coherence};
    const Node& maps = *field.plan.result();
    if (!specimen.rois.empty() || !specimen.label_planes.empty()) check_placeable(maps);
    for (const Roi& roi : specimen.rois) field.rois.push_back(mapped(roi, maps.source_position->inverse()));
    // These two are quick beside a pass over the tensor, and leave the progress to that.
    Job quiet([&job](Job&) { job.checkpoint(); });
    field.label_planes = specimen.label_planes;
    field.labels = labels_of(specimen, quiet);
    if (settings.has_threshold()) find_volume_threshold(evaluator, field, specimen, quiet);
    field.kept = kept_voxels(field, specimen);
    field.nothing_to_measure = specimen.nothing_to_measure || field.region_count() == 0;
    if (settings.min_energy == 0) return use(field);
    {
        const Job::Step step(job, 0, 2);
        const VolumeField whole{field.plan, field.tensor_pass};
        field.weighting.min_energy =
            settings.min_energy * reduce_volume(evaluator, whole, {}, job)[0].total().peak_energy;
    }
    const Job::Step step(job, 1, 2);
    use(field);
}

NodePtr kept_in_slice(const VolumeField& field, const SlicePlace& place) {
    const NodePtr maps = slice_node(field.maps(), place.across, place.index);
    std::vector<NodePtr> masks;
    if (field.kept) masks.push_back(slice_node(field.kept, place.across, place.index));
    for (const auto& [channel, least] : {std::pair(linearity_channel, field.weighting.min_coherence),
                                         std::pair(energy3_channel, field.weighting.min_energy)}) {
        if (least > 0) masks.push_back(threshold_mask(channel_node(maps, channel), *maps, least, true));
    }
    return all_masks(masks);
}

Field plane_of_field(const VolumeField& field, Index z, const Specimen& plane) {
    Field made = bare_field({volume_plane(field.plan.stage(0)->volume, z), field.plan.chain()});
    for (const Roi& roi : plane.rois)
        made.rois.push_back(mapped(roi, made.tensor()->source_position.value().inverse()));
    if (NodePtr kept = kept_in_slice(field, {VolumeAxis::z, z})) made.masks = {std::move(kept)};
    made.threshold = field.threshold;
    if (field.threshold) made.thresholded = field.thresholded[z];
    made.nothing_to_measure = plane.nothing_to_measure;
    return made;
}

}  // namespace tensorscope
