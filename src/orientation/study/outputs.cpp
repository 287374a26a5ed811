#include "orientation/study/outputs.h"

#include <set>

#include "core/text.h"
#include "document/path_template.h"
#include "document/project_file.h"
#include "export/figure_file.h"
#include "orientation/analysis/field.h"
#include "orientation/boundary/boundary_section.h"
#include "orientation/figure/figure_export.h"
#include "orientation/study/group_plots.h"
#include "orientation/study/study_batch.h"
#include "orientation/study/summary_text.h"
#include "orientation/tables/measurement_table.h"
#include "orientation/tables/methods_text.h"
#include "platform/atomic_file.h"
#include "platform/paths.h"

namespace tensorscope {
namespace {

using OutputKind = StudyOutput::Kind;

ParamsOf<SummarySettings> summary_of(const std::string& value, const std::string& along,
                                     const std::string& where) {
    ParamsOf<SummarySettings> settings;
    settings.set(&SummarySettings::value, value);
    settings.set(&SummarySettings::along, along);
    settings.set(&SummarySettings::where, where);
    return settings;
}

/// In the folder "results", and numbered if the study has that name already.
std::string free_output_name(const StudySection& study, const std::string& stem, std::string_view extension) {
    for (int number = 1;; ++number) {
        std::string name =
            fmt::format("results/{}{}{}", stem, number == 1 ? "" : fmt::format("-{}", number), extension);
        if (std::ranges::count(study.outputs, name, &StudyOutput::file) == 0) return name;
    }
}

/// A project may come from someone else, and must not write where it likes.
void check_stays_in_folder(const Path& name) {
    if (name.has_root_path() || std::ranges::find(name, "..") != name.end())
        throw Error("{}: an output must lie in the project's folder, or below it", name.string());
}

/// Without a design, each image is a curve of its own.
Design design_of_single_images(const std::vector<std::string>& files) {
    const Path common = common_folder(files);
    Design design;
    for (const std::string& file : files) design.push_back({file, name_within(file, common), "1"});
    return design;
}

/// One output, and what has been measured for it so far.
struct PendingOutput {
    const StudyOutput* output;
    std::string csv;
    std::optional<TableValues> values;
};

/// One making of a study's outputs.
class OutputMaker {
public:
    explicit OutputMaker(const StudyRequest& request)
        : request_(request),
          study_(request.document.section<StudySection>()),
          recipe_(study_recipe(request.document)) {
        batch_ = {.recipe = request.document,
                  .other_inputs = {request.project},
                  .on_failure = [this](const std::string& message) { tell(request_.on_failure, message); },
                  .on_warning = [this](const std::string& message) { tell(request_.on_warning, message); }};
        batch_.recipe.chain = with_tensor(batch_.recipe.chain);
        if (study_.has_batch()) {
            follow_saved_batch(batch_, request.project);
        } else {
            batch_.own_images = true;
            for (const ImageEntry& image : batch_.recipe.images) batch_.inputs.push_back(image.path.string());
        }
        if (batch_.inputs.empty()) throw Error("{}: it has no images to measure", request.project.string());
        inputs_ = files_read_by(batch_);
        for (const StudyOutput& output : study_.outputs) prepare(output);
        warn_of_absent_images();
    }

    bool make(Evaluator& evaluator, Job& job) {
        const auto figure_sets = std::ranges::count(study_.outputs, OutputKind::figures, &StudyOutput::kind);
        const std::size_t passes = tables_.size() + figure_sets;
        std::size_t pass = 0;
        for (auto& [name, table] : tables_) {
            const Job::Step step(job, pass++, passes);
            measure(table, evaluator, job);
        }
        for (const StudyOutput& output : study_.outputs) {
            if (output.kind == OutputKind::figures) {
                const Job::Step step(job, pass++, passes);
                write_figures(output, evaluator, job);
            } else if (output.kind == OutputKind::design) {
                write(output, [&](const Path& path) {
                    write_file(path, design_csv(study_.design, project_folder()));
                });
            } else if (output.kind == OutputKind::methods) {
                write(output, [&](const Path& path) { write_file(path, methods()); });
            }
        }
        return all_made_;
    }

private:
    /// The outputs that one pass over the images serves.
    struct TablePass {
        MeasurementTable kind = MeasurementTable::regions;
        TableMaker maker;
        std::vector<PendingOutput> outputs;
    };

    void tell(const std::function<void(const std::string&)>& listener, const std::string& message) {
        if (listener && told_.insert(message).second) listener(message);
    }

    [[nodiscard]] Path project_folder() const { return whole_path(request_.project).parent_path(); }

    [[nodiscard]] Path place_of(const Path& name) const {
        check_stays_in_folder(name);
        return tidy_path((request_.folder.empty() ? request_.project.parent_path() : request_.folder) / name);
    }

    void reserve(const Path& path) {
        inputs_.refuse_overwriting(path);
        if (!places_.insert(name_key(path)).second)
            throw Error("{}: two outputs would both be written there", path.string());
    }

    void prepare(const StudyOutput& output) {
        check_output(output);
        if (output.kind != OutputKind::figures) reserve(place_of(output.file));
        if (output.kind != OutputKind::table && !output.is_summary()) return;
        const auto [entry, is_new] = tables_.try_emplace(output.table);
        TablePass& table = entry->second;
        const std::vector<std::string>& names = measurement_table_names();
        table.kind = static_cast<MeasurementTable>(std::ranges::find(names, output.table) - names.begin());
        try {
            if (is_new) table.maker = measurement_table(batch_.recipe, table.kind, batch_.on_warning);
            const std::vector<std::string>& columns = table.maker.columns;
            PendingOutput& pending = table.outputs.emplace_back(PendingOutput{&output});
            if (output.is_summary()) pending.values.emplace(columns, *output.summary);
            pending.csv = to_csv({Row(columns.begin(), columns.end())});
        } catch (const Error& failure) {
            throw Error("{}: {}", output.file, failure.what());
        }
    }

    void warn_of_absent_images() {
        const std::vector<std::size_t> rows = find_in_design(study_.design, batch_.inputs);
        const std::set<std::size_t> present(rows.begin(), rows.end());
        for (std::size_t row = 0; row < study_.design.size(); ++row) {
            if (!present.contains(row) && !study_.design[row].is_excluded())
                batch_.on_warning(study_.design[row].file +
                                  ": it is in the design, but not among the images");
        }
    }

    void measure(TablePass& table, Evaluator& evaluator, Job& job) {
        const auto take = [&](std::size_t input, std::vector<Row> rows) {
            for (PendingOutput& pending : table.outputs) {
                for (std::size_t row = 0; pending.values && row < rows.size(); ++row)
                    pending.values->add(rows[row]);
            }
            const std::string name = JsonFile{request_.project}.stored(batch_.inputs[input]);
            for (Row& row : rows) row[0] = name;
            for (PendingOutput& pending : table.outputs) {
                if (!pending.values) pending.csv += to_csv(rows);
            }
        };
        const BatchSummary outcome = tabulate_batch(batch_, table.maker, evaluator, job, take);
        all_made_ &= outcome.failed == 0;
        // Older outputs are worth more than empty ones.
        if (outcome.done == 0) return;
        for (const PendingOutput& pending : table.outputs) {
            write(*pending.output, [&](const Path& path) {
                pending.values ? write_summary(pending.output->kind, *pending.values, path)
                               : write_with_recipe(path, pending.csv, recipe_);
            });
        }
    }

    void write(const StudyOutput& output, const std::function<void(const Path&)>& work) {
        const Path path = place_of(output.file);
        try {
            work(path);
            if (request_.on_written) request_.on_written(path);
        } catch (const Error& failure) {
            all_made_ = false;
            batch_.on_failure(fmt::format("{} was not made: {}", path.string(), failure.what()));
        }
    }

    void write_summary(OutputKind kind, const TableValues& values, const Path& path) {
        const bool ungrouped = kind == OutputKind::curves && study_.design.empty();
        const Summary summary =
            summarise_groups(values, ungrouped ? design_of_single_images(values.files()) : study_.design);
        for (const std::string& warning : summary.warnings) batch_.on_warning(warning);
        if (summary.settings.along.empty()) comparisons_.push_back(summary);
        if (kind == OutputKind::superplot || kind == OutputKind::curves) {
            for (const std::string& warning : write_figure(summary_figure(summary), recipe_, path))
                batch_.on_warning(warning);
            return;
        }
        const SummaryTable table =
            kind == OutputKind::groups ? SummaryTable::groups : SummaryTable::specimens;
        write_with_recipe(path, summary_csv(summary, table), recipe_);
    }

    void write_figures(const StudyOutput& output, Evaluator& evaluator, Job& job) {
        const Path common = common_folder(batch_.inputs);
        SpecimenLoader loader;
        const auto draw = [&](const BatchItem& item, Evaluator& engine, Job& share) {
            if (loader.has_nothing_to_measure(batch_.recipe.section<MeasurementSection>(), item,
                                              engine.chunks()))
                return std::vector<Row>();
            const Path path =
                place_of(expand_template(output.file, name_within(item.path.string(), common), item.page));
            reserve(path);
            const Document recipe = with_only_image(batch_.recipe, *item.image);
            for (const std::string& warning :
                 write_figure(orientation_figure(recipe, item, engine, share), recipe, path))
                batch_.on_warning(warning);
            if (request_.on_written) request_.on_written(path);
            return std::vector<Row>();
        };
        const TableMaker maker{.of_volumes = measures_volumes(batch_.recipe.chain), .rows = draw};
        all_made_ &= tabulate_batch(batch_, maker, evaluator, job, [](const auto&...) {}).failed == 0;
    }

    [[nodiscard]] std::string methods() const {
        std::vector<MeasurementTable> kinds;
        kinds.reserve(tables_.size());
        for (const auto& [name, table] : tables_) kinds.push_back(table.kind);
        Methods paragraph = measurement_methods(batch_, kinds);
        std::set<std::string> said;
        for (const Summary& summary : comparisons_) {
            const std::string sentences = summary_methods(summary, &paragraph);
            if (said.insert(sentences).second) paragraph.add(sentences);
        }
        return paragraph.text();
    }

    const StudyRequest& request_;
    const StudySection& study_;
    Document recipe_;
    Batch batch_;
    InputFiles inputs_;
    std::set<std::string> places_;
    std::map<std::string, TablePass> tables_;
    /// Those that have been written, for the methods.
    std::vector<Summary> comparisons_;
    std::set<std::string> told_;
    bool all_made_ = true;
};

}  // namespace

ParamsOf<SummarySettings> distribution_summary(const Chain& chain, const std::string& where) {
    return summary_of(measures_volumes(chain) ? "azimuth_share" : "share", "angle_deg", where);
}

std::vector<StudyOutput> usual_outputs(const Document& document) {
    const StudySection& study = document.section<StudySection>();
    const auto name = [&](const std::string& stem, std::string_view extension) {
        return free_output_name(study, stem, extension);
    };
    std::vector<StudyOutput> outputs{{OutputKind::table, name("table", ".csv")}};
    if (!study.design.empty()) {
        const std::string& value = study.shown->value;
        const ParamsOf<SummarySettings> summary = summary_of(value, "", study.shown->where);
        outputs.push_back({OutputKind::groups, name(value + "-groups", ".csv"), "regions", summary});
        outputs.push_back({OutputKind::specimens, name(value + "-specimens", ".csv"), "regions", summary});
        outputs.push_back({OutputKind::superplot, name(value + "-superplot", ".pdf"), "regions", summary});
        outputs.push_back({OutputKind::curves, name("distributions", ".pdf"), "distribution",
                           distribution_summary(document.chain, study.shown->where)});
    }
    outputs.push_back({OutputKind::methods, name("methods", ".txt")});
    return outputs;
}

std::vector<StudyOutput> possible_outputs(const Document& document) {
    const StudySection& study = document.section<StudySection>();
    std::vector<StudyOutput> outputs = usual_outputs(document);
    outputs.push_back({OutputKind::figures, free_output_name(study, "figures/{dir}/{stem}-{page}", ".png")});
    if (!study.design.empty())
        outputs.push_back({OutputKind::design, free_output_name(study, "design", ".csv")});
    const SummarySettings shown = *study.shown;
    const bool of_volumes = measures_volumes(document.chain);
    if (of_volumes) {
        outputs.push_back({OutputKind::curves, free_output_name(study, "elevations", ".pdf"), "distribution",
                           summary_of("elevation_share", "angle_deg", shown.where)});
        outputs.push_back({OutputKind::curves, free_output_name(study, shown.value + "-profile", ".pdf"),
                           "profile", summary_of(shown.value, "position", shown.where)});
    }
    for (const std::string axis : {"z", "time"}) {
        if (of_volumes && axis == "z") continue;
        outputs.push_back({OutputKind::curves, free_output_name(study, shown.value + "-by-" + axis, ".pdf"),
                           "regions", summary_of(shown.value, axis, shown.where)});
    }
    const BoundarySection& boundary = document.section<BoundarySection>();
    for (const MeasurementTable kind : tables_of(of_volumes)) {
        const std::string& table = table_name(kind);
        if (table != "regions" && (table != "boundary" || !boundary.source.empty()))
            outputs.push_back({OutputKind::table, free_output_name(study, table, ".csv"), table});
    }
    if (!boundary.source.empty() && !of_volumes) {
        // The bands of images at different magnifications line up only in the unit that they were given in.
        const bool in_pixels = parse_number(boundary.settings.text("band")).has_value();
        outputs.push_back({OutputKind::curves, free_output_name(study, "boundary", ".pdf"), "boundary",
                           summary_of("relative_deg", in_pixels ? "from" : "from_physical", "")});
    }
    return outputs;
}

std::string output_label(const StudyOutput& output) {
    const SummarySettings summary = *output.summary;
    const std::string where = summary.where.empty() ? "" : ", " + summary.where;
    switch (output.kind) {
        case OutputKind::table:
            return "Table: " + output.table;
        case OutputKind::groups:
            return "Group means of " + summary.value + where;
        case OutputKind::specimens:
            return "Specimen means of " + summary.value + where;
        case OutputKind::superplot:
            return "Superplot of " + summary.value + where;
        case OutputKind::curves:
            if (summary.value == "elevation_share") return "Distributions of elevation" + where;
            if (output.table == "distribution") return "Distributions" + where;
            if (output.table == "boundary") return "Plot of the angle to the boundary" + where;
            return fmt::format("Plot of {} against {}{}", summary.value, summary.along, where);
        case OutputKind::figures:
            return "Figure of each image";
        case OutputKind::design:
            return "Design";
        case OutputKind::methods:
            break;
    }
    return "Methods";
}

void check_output(const StudyOutput& output) try {
    const Path name = output.file;
    check_stays_in_folder(name);
    const OutputKind kind = output.kind;
    if (kind == OutputKind::superplot || kind == OutputKind::curves || kind == OutputKind::figures) {
        check_figure_name(name);
    } else if (const char* wanted = kind == OutputKind::methods ? ".txt" : ".csv";
               lower_extension(name) != wanted) {
        throw Error("{}: the name of this output must end in {}", output.file, wanted);
    }
    check_template(output.file);
    if (kind != OutputKind::figures && has_placeholder(output.file))
        throw Error("{}: all images share this output, so its name takes no placeholder", output.file);
    const std::vector<std::string>& tables = measurement_table_names();
    if (std::ranges::count(tables, output.table) == 0)
        throw Error("{}: there is no table '{}'. The tables are {}", output.file, output.table,
                    join(tables, ", "));
    if (kind == OutputKind::curves && output.summary->along.empty())
        throw Error("{}: curves need a column to run along", output.file);
} catch (const UsageError& failure) {
    // The fault is in the project, not in how the program was called.
    throw Error("{}", failure.what());
}

Document study_recipe(Document document) {
    // With no current image, a recipe keeps them all. The outputs' names would not hold from its folder.
    document.current = document.images.size();
    document.section<StudySection>().outputs.clear();
    document.section<StudySection>().shown = {};
    return document;
}

bool make_outputs(const StudyRequest& request, Evaluator& evaluator, Job& job) {
    if (request.document.section<StudySection>().outputs.empty()) {
        throw Error("{}: it lists no outputs. Add some in the window, under Batch > Outputs, and save it",
                    request.project.string());
    }
    return OutputMaker(request).make(evaluator, job);
}

}  // namespace tensorscope
