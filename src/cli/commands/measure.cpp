#include "cli/batch_options.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/engine_setup.h"
#include "cli/recipe_options.h"
#include "core/text.h"
#include "document/command_line.h"
#include "document/path_template.h"
#include "export/figure_file.h"
#include "orientation/boundary/boundary_section.h"
#include "orientation/figure/figure_export.h"
#include "orientation/figure/plane_plot_section.h"
#include "orientation/figure/plot_export.h"
#include "orientation/measurement_section.h"
#include "orientation/region_export.h"
#include "orientation/tables/measurement_table.h"
#include "orientation/tables/methods_text.h"
#include "orientation/volume/volume_table.h"
#include "passes/placement.h"
#include "platform/atomic_file.h"

namespace tensorscope::cli {
namespace {

/// Nothing unless `text` is made of numbers and commas, and so is no file's name.
std::optional<Roi> typed_rectangle(const std::string& text) {
    const std::vector<std::string_view> pieces = split(text, ',');
    if (!std::ranges::all_of(pieces, [](std::string_view piece) { return parse_number(piece).has_value(); }))
        return std::nullopt;
    std::vector<Index> numbers;
    for (const std::string_view piece : pieces) {
        const std::optional<Index> number = parse_integer(piece);
        if (number && std::abs(static_cast<double>(*number)) < max_roi_coordinate / 2)
            numbers.push_back(*number);
    }
    if (pieces.size() != 4 || numbers.size() != 4 || numbers[2] < 1 || numbers[3] < 1) {
        throw UsageError("--roi {}: a rectangle is x,y,w,h in whole pixels, at least 1 wide and high", text);
    }
    return framed_roi(text, RoiShape::rectangle, Region{numbers[0], numbers[1], numbers[2], numbers[3]});
}

void read_measurement_options(const Arguments& arguments, MeasurementSection& section) {
    // In a volume the linearity has the place of the coherence.
    Arguments renamed = arguments;
    if (arguments.text("weight") == "linearity") renamed.add("weight", "coherence");
    if (arguments.has("min-linearity"))
        renamed.add("min-coherence", format_number(arguments.number("min-linearity", 0, 1).value()));
    for (Params* params : std::initializer_list<Params*>{&section.settings, &section.overlay, &section.figure,
                                                         &section.volume})
        *params = renamed.applied_to(*params);
    if (arguments.has("level") && !arguments.has("threshold"))
        section.settings.set(&MeasureSettings::threshold, MeasureSettings::Threshold::manual);
    for (const auto& [name, file] :
         {std::pair{"mask", &section.mask_file}, {"labels", &section.labels_file}}) {
        if (arguments.has(name)) *file = arguments.text(name) == "none" ? "" : arguments.text(name);
    }
    if (arguments.has("mask-invert") && section.mask_file.empty())
        throw UsageError("--mask-invert has an effect only with --mask");
    if (arguments.has("roi")) {
        section.rois.clear();
        section.roi_files.clear();
        if (!arguments.has("region-planes")) section.settings.reset("region_planes");
    }
    for (const std::string& text : arguments.all("roi")) {
        if (std::optional<Roi> rectangle = typed_rectangle(text)) {
            section.rois.push_back(std::move(*rectangle));
        } else {
            section.roi_files.push_back(text);
        }
    }
    for (const std::string& name : section.files().companions) check_template(name);
    for (const ParamSpec& spec : section.settings.schema()) {
        if (!arguments.has(option_name(spec.key)) || section.settings.applies(spec.key)) continue;
        throw UsageError("--{} has an effect only with {}", option_name(spec.key), spec.only_when);
    }
}

void read_figure_options(const Arguments& arguments, Document& recipe) {
    PrintSection& print = recipe.section<PrintSection>();
    print.settings = arguments.applied_to(print.settings);
    print.scale_bar = arguments.applied_to(print.scale_bar);
    if (arguments.has("scale-bar-unit") && !print.scale_bar->length)
        throw UsageError("--scale-bar-unit has an effect only with --scale-bar-length");
    if (!arguments.has("figure-dpi")) return;
    if (arguments.has("figure-width"))
        throw UsageError("--figure-width and --figure-dpi both set the number of pixels. Give one of them");
    recipe.section<MeasurementSection>().figure.reset("figure_width");
}

void read_report_options(const Arguments& arguments, Document& recipe) {
    auto& boundary = recipe.section<BoundarySection>();
    if (arguments.has("boundary")) {
        boundary.source = arguments.text("boundary") == "none" ? "" : arguments.text("boundary");
        boundary.settings.reset("boundary_name");
    }
    for (Params* params :
         std::initializer_list<Params*>{&boundary.settings, &recipe.section<PlanePlotSection>().settings})
        *params = arguments.applied_to(*params);
    if (boundary.is_file()) check_template(boundary.source);
    const bool maps_it = arguments.has("figure") &&
                         recipe.section<MeasurementSection>().overlay->map == OverlaySettings::Map::boundary;
    if (boundary.source.empty() && (maps_it || arguments.text("table") == "boundary"))
        throw UsageError("--{} boundary needs --boundary", maps_it ? "map" : "table");
}

void refuse_volume_options(const Arguments& arguments) {
    std::vector<std::string> names{"min-linearity"};
    for (const ParamSpec& spec : *VolumeSettings::schema()) names.push_back(option_name(spec.key));
    for (const std::string& name : names) {
        if (arguments.has(name)) throw UsageError("--{} is for volumes, so it needs the pass tensor3", name);
    }
    if (arguments.text("weight") == "linearity")
        throw UsageError("--weight linearity is for volumes, so it needs the pass tensor3");
}

/// What is typed is refused. What only the project holds may date from before its chain had `tensor3`.
void refuse_plane_options(const Arguments& arguments, const Document& recipe) {
    for (const char* name : {"z", "page", "projection"}) {
        if (!arguments.has(name) || arguments.text(name) == "auto" || arguments.text(name) == "none")
            continue;
        throw UsageError(
            "--{} gives a single plane, but tensor3 measures the whole volume. Choose one with --series, "
            "--channel and --time; --table profile has a row for each slice",
            name);
    }
    std::vector<std::string> keys = keys_only_for_planes();
    keys.emplace_back("boundary");
    const auto& section = recipe.section<MeasurementSection>();
    std::vector<std::string> stored;
    for (const std::string& key : keys) {
        if (arguments.has(option_name(key)))
            throw UsageError("--{} is for single planes, and means nothing with tensor3", option_name(key));
        for (const Params* params :
             std::initializer_list<const Params*>{&section.settings, &section.overlay}) {
            if (params->has(key) && params->applies(key) && !params->is_default(key)) stored.push_back(key);
        }
    }
    if (!stored.empty())
        warn(fmt::format("the project's settings for single planes are left out: {}", join(stored, ", ")));
    for (const MeasurementTable table : tables_of(true)) {
        for (const std::string& key : keys_of_table(table)) {
            if (arguments.has(option_name(key)) && arguments.text("table") != table_name(table))
                throw UsageError("--{} has an effect only with --table {}", option_name(key),
                                 table_name(table));
        }
    }
    for (const char* name : {"slice-x", "slice-y", "slice-z"}) {
        if (arguments.has(name) && !arguments.has("figure"))
            throw UsageError("--{} has an effect only with --figure", name);
    }
}

Options statistics_options() {
    Options options = options_from(*MeasureSettings::schema(), "Statistics");
    Option& weight = *std::ranges::find(options, "weight", &Option::name);
    weight.choices.emplace_back("linearity");
    weight.help += " In a volume, linearity takes the place of coherence.";
    return options;
}

Options volume_options() {
    const std::string group = "Volumes, with tensor3";
    return concatenate({{{.name = "min-linearity",
                          .value = "NUMBER",
                          .help = "Leave out voxels with a lower linearity than this. It is --min-coherence, "
                                  "by its name in 3D.",
                          .group = group}},
                        options_from(*VolumeSettings::schema(), group)});
}

void warn_of_unmeasured_passes(const Chain& chain) {
    for (std::size_t i = 0; i < chain.size(); ++i) {
        const std::string reason = why_unmeasured(chain, i);
        if (!reason.empty()) warn(chain[i].type->name + " " + reason);
    }
}

/// The figure, the plot and the methods each speak of one chain, and have a file of their own.
void check_side_outputs(const Arguments& arguments, const Batch& batch) {
    for (const char* name : {"figure", "plot", "methods"}) {
        if (!arguments.has(name)) continue;
        if (arguments.has("sweep")) throw UsageError("--{} cannot be combined with --sweep", name);
        for (const std::string_view other : {"output", "figure", "plot"}) {
            if (other != name && arguments.has(other) &&
                same_file(arguments.text(name), arguments.text(other)))
                throw UsageError("--{} and --{} name the same file", name, other);
        }
    }
    if (arguments.has("export-rois") && same_file(arguments.text("export-rois"), arguments.text("output")))
        throw UsageError("--export-rois and --output name the same file");
    if (!arguments.has("methods")) return;
    const std::string methods = arguments.text("methods");
    files_read_by(batch).refuse_overwriting(methods);
    if (has_placeholder(methods))
        warn(methods + ": all inputs share the methods, so the placeholder stays in the name");
}

int run_measure(const Arguments& arguments) {
    Document recipe = read_recipe_options(arguments);
    if (measures_volumes(recipe.chain)) {
        refuse_plane_options(arguments, recipe);
    } else {
        refuse_volume_options(arguments);
    }
    read_measurement_options(arguments, recipe.section<MeasurementSection>());
    read_figure_options(arguments, recipe);
    read_report_options(arguments, recipe);
    warn_of_unmeasured_passes(recipe.chain);
    recipe.chain = with_tensor(recipe.chain);
    Batch batch = read_measuring_options(arguments, recipe);

    const std::vector<std::string>& names = measurement_table_names();
    const auto table =
        static_cast<MeasurementTable>(std::ranges::find(names, arguments.text("table")) - names.begin());
    TableMaker maker = measurement_table(batch.recipe, table, warn);
    check_side_outputs(arguments, batch);
    if (arguments.has("plot")) add_table_plots(maker, batch, table, arguments.text("plot"));
    if (arguments.has("figure")) add_figures(maker, batch, arguments.text("figure"));
    if (arguments.has("export-rois")) add_region_exports(maker, batch, arguments.text("export-rois"));

    EngineSetup setup(arguments);
    Progress progress("Measuring");
    const BatchSummary summary =
        write_batch_table(batch, maker, arguments.text("output"), setup.evaluator(), progress.job());
    if (arguments.has("methods"))
        write_file(arguments.text("methods"), measurement_methods(batch, {&table, 1}).text());
    return finish_batch(summary);
}

}  // namespace

Command measure_command() {
    const Options own{
        output_option("The CSV file to write, or - for standard output.", "-"),
        {.name = "table",
         .value = "TABLE",
         .help = "Which table to write. Volumes have regions, distribution, profile and grid.",
         .choices = measurement_table_names(),
         .initial = "regions"},
        {.name = "roi",
         .value = "FILE",
         .help = "A region: x,y,w,h, an ImageJ .roi or RoiSet.zip, or QuPath's GeoJSON. A "
                 "name may hold {stem}, {dir} and {page}.",
         .repeatable = true},
        {.name = "mask",
         .value = "FILE",
         .help = "Measure only where this image is not zero; none turns off a project's mask. Its name may "
                 "hold {stem}, {dir} and {page}."},
        {.name = "labels",
         .value = "FILE",
         .help =
             "A label image, as from Cellpose or StarDist: each value but 0 is a region. none turns off a "
             "project's. Its name may hold {stem}, {dir} and {page}."},
        {.name = "export-rois",
         .value = "OUTPUT",
         .help = "Also write each image's regions and labels for ImageJ, as .zip. Its name may hold {stem}, "
                 "{dir} and {page}."},
        {.name = "figure",
         .value = "OUTPUT",
         .help =
             "Also write a figure, as .pdf, .svg, .png or .tif. Its name may hold {stem}, {dir} and {page}."},
        {.name = "plot",
         .value = "OUTPUT",
         .help = "Also draw the table, in the formats of --figure: a column of regions against Z or time, a "
                 "volume's profile, or the angle to the boundary by distance. Its name may hold {stem}, "
                 "{dir} and {page}."},
        {.name = "boundary",
         .value = "FILE",
         .help = "The area whose outline --table boundary measures against: a mask, a label image, a region "
                 "file, the word regions for those of --roi and --labels, or none. A name may hold {stem}, "
                 "{dir} and {page}."},
        {.name = "methods",
         .value = "OUTPUT",
         .help = "Also write a paragraph for a paper's methods, with its references."},
    };
    return {
        .name = "measure",
        .summary = "Measure orientation, per file, page and region.",
        .description =
            "Runs the passes, adding tensor with its defaults if the chain has none, and writes one CSV row "
            "for each file, page and region. Angles are degrees, counter-clockwise, along the fibres.\n\n"
            "With the pass tensor3, each stack along Z is one volume, whose row has its orientation tensor, "
            "order, azimuth and elevation.\n\n"
            "Masks and regions are in the input image's coordinates. An undefined value is an empty cell.",
        .positionals = {batch_inputs()},
        .options = concatenate({own, statistics_options(), volume_options(),
                                options_from(*OverlaySettings::schema(), "Overlays"),
                                options_from(*BoundarySettings::schema(), "Boundary"),
                                options_from(*PlanePlotSettings::schema(), "Plot"),
                                options_from(*PrintSettings::schema(), "Figure"),
                                options_from(*FigureSettings::schema(), "Figure"),
                                options_from(*ScaleBarSettings::schema(), "Figure"), batch_options()}),
        .examples = {{"The whole image", "measure sample:fibres"},
                     {"Two regions, without the background",
                      "measure sample:fibres --roi 0,0,200,200 --roi 200,0,200,200 --threshold otsu"},
                     {"A fitted peak, confidence intervals and a figure",
                      "measure sample:fibres -p tensor:rho=3 --fit one --interval --figure figure.pdf"},
                     {"The histogram", "measure sample:fibres --table distribution -o distribution.csv"},
                     {"A volume, layer by layer", "measure sample:bundles -p tensor3 --table profile"}},
        .run = run_measure};
}

}  // namespace tensorscope::cli
