#include <algorithm>
#include <limits>

#include "figure/display.h"

namespace tensorscope::figure {
namespace {

Schema display_specs() {
    constexpr double largest = std::numeric_limits<float>::max();
    std::vector<std::string> maps = colour_map_names();
    const std::vector<std::string> wheels(maps.begin() + static_cast<int>(ColourMap::hue), maps.end());
    maps.insert(maps.begin(), "auto");
    return {
        {.key = "mode",
         .label = "Show",
         .type = ParamType::choice,
         .initial = "auto",
         .choices = {"auto", "channels", "survey"},
         .help = "Orientation as a colour survey or as plain channels. auto is a survey until a channel is "
                 "chosen."},
        {.key = "channel",
         .label = "Channel",
         .type = ParamType::text,
         .initial = "auto",
         .help = "One channel by name or number, or rgb for the first three in colour."},
        {.key = "range",
         .label = "Range",
         .type = ParamType::choice,
         .initial = "auto",
         .choices = {"auto", "extremes", "manual"},
         .help = "auto leaves out the darkest and brightest 0.1%; extremes runs from the least value to the "
                 "greatest."},
        {.key = "min",
         .label = "Minimum",
         .initial = "0",
         .limits = {-largest, largest},
         .slider = {0, 1},
         .only_when = "range=manual",
         .help = "The value at the low end of the colour map."},
        {.key = "max",
         .label = "Maximum",
         .initial = "1",
         .limits = {-largest, largest},
         .slider = {0, 1},
         .only_when = "range=manual",
         .help = "The value at the high end of the colour map."},
        {.key = "gamma",
         .label = "Gamma",
         .initial = "1",
         .limits = {0.1, 10},
         .slider = {0.25, 4},
         .logarithmic = true,
         .help = "Above 1 lifts the dark values. It changes the picture, never the data."},
        {.key = "map",
         .label = "Colour map",
         .type = ParamType::choice,
         .initial = "auto",
         .choices = maps,
         .help = "ember, ocean and ice are perceptual; blue_red and aurora diverge from zero; the rest are "
                 "cyclic."},
        {.key = "invert",
         .label = "Invert",
         .type = ParamType::flag,
         .initial = "off",
         .help = "Runs the colour map backwards."},
        {.key = "wheel",
         .label = "Colour wheel",
         .type = ParamType::choice,
         .initial = "hue",
         .choices = wheels,
         .help = "The colours of angles: hue as in OrientationJ, spectrum of even lightness, or the "
                 "colour-blind-safe dusk."},
        {.key = "saturation",
         .label = "Saturation",
         .type = ParamType::choice,
         .initial = "coherence",
         .choices = {"coherence", "energy", "constant"},
         .help = "What drives a survey's saturation."},
        {.key = "brightness",
         .label = "Brightness",
         .type = ParamType::choice,
         .initial = "image",
         .choices = {"coherence", "energy", "constant", "image"},
         .help = "What drives a survey's brightness."},
    };
}

}  // namespace

SchemaPtr display_schema() {
    static const SchemaPtr schema = make_schema(display_specs());
    return schema;
}

ColourMap chosen_wheel(const Params& settings) {
    return static_cast<ColourMap>(static_cast<int>(ColourMap::hue) + settings.choice_index("wheel"));
}

void set_manual_range(Params& settings, const Interval& range) {
    const Interval limits = settings.spec("min").limits;
    settings.set("range", "manual");
    settings.set("min", std::clamp(range.low, limits.low, limits.high));
    settings.set("max", std::clamp(range.high, limits.low, limits.high));
}

void choose_channel(Params& settings, const ImageInfo& info, std::optional<int> channel) {
    settings.reset("mode");
    settings.reset("channel");
    if (channel) {
        // A number is first taken for a name, and "2" may well be the name of channel 0.
        const std::string& name = info.channels[*channel].name;
        const bool is_unique = std::ranges::count(info.channels, name, &Channel::name) == 1;
        settings.set("channel", is_unique ? name : std::to_string(*channel));
    }
    // These channels are different quantities, so one's range says nothing of the next's.
    if (info.content != Content::picture && settings.text("range") == "manual") settings.reset("range");
}

}  // namespace tensorscope::figure
