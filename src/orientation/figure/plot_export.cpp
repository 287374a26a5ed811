#include "orientation/figure/plot_export.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "core/text.h"
#include "document/path_template.h"
#include "export/figure_file.h"
#include "orientation/figure/table_plots.h"
#include "platform/paths.h"

namespace tensorscope {
namespace {

/// Gathers the rows of each plot, and draws them once their input is known to be whole.
class PendingPlots {
public:
    PendingPlots(const Batch& batch, const TableMaker& maker, MeasurementTable table, std::string pattern)
        : batch_(batch),
          settings_(*batch.recipe.section<PlanePlotSection>().settings),
          inputs_(files_read_by(batch)),
          columns_(maker.columns),
          of_volumes_(maker.of_volumes),
          table_(table),
          pattern_(std::move(pattern)) {}

    void add(const BatchItem& item, const std::vector<Row>& rows) {
        const PlaneAddress address = address_of(item);
        const auto [place, is_new] =
            plots_[item.path].try_emplace(through_stack() ? address.owner.series : item.page);
        if (is_new) place->second = begin_plot(item, address);
        std::vector<Row>& gathered = place->second.table.rows;
        gathered.insert(gathered.end(), rows.begin(), rows.end());
    }

    void write(const Path& input) {
        for (const auto& [number, pending] : plots_[input]) {
            const Plot plot = through_stack() ? plane_plot(pending.table, settings_.column, pending.axis)
                              : table_ == MeasurementTable::profile
                                  ? profile_plot(pending.table, settings_.column)
                                  : boundary_plot(pending.table);
            const Document recipe = with_only_image(batch_.recipe, pending.image);
            for (const std::string& warning : write_figure(plot_figure(plot), recipe, pending.output)) {
                if (batch_.on_warning) batch_.on_warning(warning);
            }
        }
        plots_.erase(input);
    }

private:
    struct Pending {
        Path output;
        ImageEntry image;
        PlaneAxis axis;
        MeasuredTable table;
    };

    [[nodiscard]] bool through_stack() const { return table_ == MeasurementTable::regions; }

    /// Without the axes of which one place was chosen.
    [[nodiscard]] StackShape measured_stack(const BatchItem& item, const PlaneAddress& address) const {
        const auto input = std::ranges::find(batch_.inputs, item.path.string());
        const PlaneSettings chosen = *batch_.entry_for(input - batch_.inputs.begin()).plane;
        StackShape stack = address.stack;
        if (of_volumes_ || chosen.page || chosen.z || chosen.projection) stack.slices = 1;
        if (chosen.page || chosen.time) stack.frames = 1;
        return stack;
    }

    Pending begin_plot(const BatchItem& item, const PlaneAddress& address) {
        Pending pending{expand_template(pattern_, item.path, item.page),
                        *item.image,
                        plane_axis(measured_stack(item, address), settings_.along),
                        {columns_}};
        const bool along_z = pending.axis.axis == StackAxis::z;
        if (through_stack() && of_volumes_ && along_z)
            throw Error("a volume has one row, so there is nothing to plot against Z. Plot {}",
                        setting("table", "profile"));
        if (through_stack() && pending.axis.count < 2)
            throw Error("only one {} is measured, so there is nothing to plot against",
                        along_z ? "slice" : "time point");
        if (through_stack()) pending.image.plane.reset(along_z ? "z" : "time");
        if (!outputs_.insert(name_key(pending.output)).second) {
            throw Error(
                "two plots would both be written to {}. To tell them apart, put {{stem}}, {{dir}} or "
                "{{page}} in the name given to {}",
                pending.output.string(), setting("plot"));
        }
        inputs_.refuse_overwriting(pending.output);
        return pending;
    }

    const Batch& batch_;
    PlanePlotSettings settings_;
    InputFiles inputs_;
    std::vector<std::string> columns_;
    bool of_volumes_;
    MeasurementTable table_;
    std::string pattern_;
    std::set<std::string> outputs_;
    /// By input, and then by page or series.
    std::map<Path, std::map<Index, Pending>> plots_;
};

}  // namespace

void add_table_plots(TableMaker& maker, Batch& batch, MeasurementTable table, const std::string& pattern) {
    check_template(pattern);
    check_figure_name(pattern);
    if (table == MeasurementTable::regions || table == MeasurementTable::profile) {
        check_plot_column(maker.columns, batch.recipe.section<PlanePlotSection>().settings->column);
    } else if (table != MeasurementTable::boundary) {
        throw UsageError("{} draws only the tables regions, boundary and profile", setting("plot"));
    }
    const auto plots = std::make_shared<PendingPlots>(batch, maker, table, pattern);
    maker.rows = [plots, measure = maker.rows](const BatchItem& item, Evaluator& evaluator, Job& job) {
        std::vector<Row> rows = measure(item, evaluator, job);
        plots->add(item, rows);
        return rows;
    };
    // A plot needs the rows themselves, so no input is skipped.
    maker.is_file_current = [](const ImageEntry&, Index) { return false; };
    batch.on_done = [plots, &batch, report = batch.on_done](std::size_t input, bool skipped) {
        plots->write(batch.inputs[input]);
        if (report) report(input, skipped);
    };
}

}  // namespace tensorscope
