#include <nlohmann/json.hpp>
#include <set>

#include "batch/batch.h"
#include "batch/batch_runner.h"
#include "batch/table_journal.h"
#include "core/text.h"
#include "document/path_template.h"
#include "tables/csv_writer.h"

namespace tensorscope {
namespace {

struct ItemPlane {
    Plane plane;
    ImageEntry image;
};

/// The series that are single planes, in an input that also has volumes.
std::set<Index> flat_series(const OpenInput& input) {
    std::set<Index> flat;
    bool has_volume = false;
    for (const Plane& plane : input.list.planes) {
        if (input.file->series_of(plane.page).stack.slices > 1) {
            has_volume = true;
        } else {
            flat.insert(input.file->place_of(plane.page).series);
        }
    }
    return has_volume ? flat : std::set<Index>();
}

std::vector<ItemPlane> item_planes(const TableMaker& maker, const OpenInput& input) {
    const std::set<Index> flat = flat_series(input);
    std::vector<ItemPlane> items;
    std::set<Index> volumes;
    for (std::size_t i = 0; i < input.list.planes.size(); ++i) {
        Plane plane = input.list.planes[i];
        if (maker.of_volumes) {
            PagePlace place = input.file->place_of(plane.page);
            if (flat.contains(place.series)) continue;
            place.position.z = 0;
            plane.page = input.file->page_at(place);
            if (!volumes.insert(plane.page).second) continue;
        }
        ImageEntry& image = items.emplace_back(ItemPlane{plane, input.narrowed_to(i)}).image;
        if (maker.of_volumes) image.plane.reset("z");
    }
    return items;
}

std::vector<Row> rows_of_input(const Batch& batch, const TableMaker& maker, const OpenInput& input,
                               Evaluator& evaluator, Job& job) {
    if (maker.of_volumes && batch.on_warning) {
        for (const Index series : flat_series(input))
            batch.on_warning(
                fmt::format("{}: left out series {}, which is no volume", input.image.path.string(), series));
    }
    const std::size_t cells = batch.sweep.cell_count();
    const std::vector<ItemPlane> planes = item_planes(maker, input);
    const std::size_t items = planes.size() * cells;
    std::vector<Row> rows;
    for (std::size_t item = 0; item < items; ++item) {
        const Job::Step step(job, item, items);
        const Chain chain = batch.sweep.chain_at(batch.recipe.chain, item % cells);
        const auto& [plane, image] = planes[item / cells];
        // A volume's planes all come from its file.
        const SourcePtr source =
            maker.of_volumes ? load_plane(*input.file, plane) : input.plane(item / cells);
        const BatchItem what{
            input.image.path, plane.page, source, chain, &image, &input.file->series_of(plane.page),
            input.file.get()};
        for (Row& row : maker.rows(what, evaluator, job)) {
            for (const std::string& value : batch.sweep.values_at(item % cells)) {
                const std::optional<double> number = parse_number(value);
                row.insert(row.end() - maker.columns_after_sweep, number ? Cell(*number) : Cell(value));
            }
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

Row header_of(const Batch& batch, const TableMaker& maker) {
    Row header(maker.columns.begin(), maker.columns.end());
    for (const SweepAxis& axis : batch.sweep.axes)
        header.emplace(header.end() - maker.columns_after_sweep, axis_name(axis, batch.recipe.chain));
    return header;
}

TableRecord describe_table(const Batch& batch, std::uint64_t fingerprint) {
    const ImageEntry first = batch.entry_for(0);
    std::uint64_t names = hash_text("");
    for (const std::string& input : batch.inputs) names = hash_text(input + '\n', names);
    const std::string reading = first.open.to_string(true) + first.plane.to_string(true);
    return {.recipe = batch.table_recipe(),
            .recipe_fingerprint = fmt::format("{:016x}", hash_text(reading, fingerprint)),
            .inputs_fingerprint = fmt::format("{:016x}", names),
            .shard = batch.shard};
}

std::uint64_t key_of_rows(const Batch& batch, const OpenInput& input, std::uint64_t fingerprint) {
    std::uint64_t key =
        hash_text(fmt::format("{} {}", input.identity, input.image.path.string()), fingerprint);
    for (const std::string& pattern : companion_files(batch.recipe)) {
        for (const Plane& plane : input.list.planes) {
            key = hash_file_stamp(expand_template(pattern, input.image.path, plane.page), key);
        }
    }
    return key;
}

/// A failure to write the table is no input's fault.
void stop_batch_on_failure(const std::function<void()>& write) {
    try {
        write();
    } catch (const Error& failure) {
        throw BatchError("{}", failure.what());
    }
}

BatchSummary print_table(const Batch& batch, const TableMaker& maker, Evaluator& evaluator, Job& job) {
    if (batch.resume)
        throw UsageError("{} needs a table to resume: name one with {}", setting("resume"),
                         setting("output"));
    if (batch.take_rows) {
        const Row header = header_of(batch, maker);
        batch.take_rows(header, {});
        return tabulate_batch(batch, maker, evaluator, job, [&](std::size_t, std::vector<Row> rows) {
            batch.take_rows(header, std::move(rows));
        });
    }
    std::string header = to_csv({header_of(batch, maker)});
    const BatchSummary summary =
        tabulate_batch(batch, maker, evaluator, job, [&](std::size_t, const std::vector<Row>& rows) {
            batch.print(std::exchange(header, {}) + to_csv(rows));
        });
    if (summary.failed == 0) batch.print(header);
    return summary;
}

}  // namespace

std::string to_csv(const std::vector<Row>& rows) {
    CsvWriter csv;
    for (const Row& row : rows) {
        for (const Cell& cell : row) {
            if (const auto* text = std::get_if<std::string>(&cell)) csv.text(*text);
            if (const auto* number = std::get_if<double>(&cell)) csv.number(*number);
            if (const auto* count = std::get_if<std::int64_t>(&cell)) csv.integer(*count);
        }
        csv.end_row();
    }
    return csv.take();
}

BatchSummary tabulate_batch(const Batch& batch, const TableMaker& maker, Evaluator& evaluator, Job& job,
                            const std::function<void(std::size_t input, std::vector<Row> rows)>& consume) {
    const auto compute = [&](const OpenInput& input, Job& share) {
        std::vector<Row> rows = rows_of_input(batch, maker, input, evaluator, share);
        stop_batch_on_failure([&] { consume(input.index, std::move(rows)); });
        return nullptr;
    };
    return run_batch(batch, distinct_inputs(batch),
                     {.is_complete = [](const OpenInput&) { return false; }, .compute = compute},
                     evaluator.chunks(), job);
}

BatchSummary write_batch_table(const Batch& batch, const TableMaker& maker, const Path& output,
                               Evaluator& evaluator, Job& job) {
    if (is_standard_stream(output)) return print_table(batch, maker, evaluator, job);
    if (has_placeholder(output.string())) {
        throw UsageError("{}: all inputs share one table, so its name takes no placeholder", output.string());
    }
    const InputFiles inputs = files_read_by(batch);
    inputs.refuse_overwriting(output);
    inputs.refuse_overwriting(TableJournal::path_for(output));

    const std::string header = to_csv({header_of(batch, maker)});
    const std::uint64_t fingerprint = hash_text(header + maker.settings, chain_fingerprint(batch));
    TableFile table(output, describe_table(batch, fingerprint));
    table.add(fingerprint, header);
    std::optional<TableJournal> journal;
    if (!table.is_stream()) journal.emplace(output, batch.resume);

    BatchSteps steps;
    steps.is_complete = [&](const OpenInput& input) {
        for (const ItemPlane& item :
             maker.is_file_current ? item_planes(maker, input) : std::vector<ItemPlane>()) {
            if (!maker.is_file_current(item.image, item.plane.page)) return false;
        }
        return journal && journal->earlier_rows(key_of_rows(batch, input, fingerprint));
    };
    steps.on_skipped = [&](const OpenInput& input) {
        const std::uint64_t key = key_of_rows(batch, input, fingerprint);
        const std::optional<std::string> rows = journal->earlier_rows(key);
        if (!rows) throw Error("its earlier rows changed while they were being read");
        stop_batch_on_failure([&] { table.add(key, *rows); });
    };
    steps.compute = [&](const OpenInput& input, Job& share) {
        const std::uint64_t key = key_of_rows(batch, input, fingerprint);
        const std::string rows = to_csv(rows_of_input(batch, maker, input, evaluator, share));
        stop_batch_on_failure([&] {
            table.add(key, rows);
            if (journal) journal->add(key, rows);
        });
        return nullptr;
    };
    steps.on_failed = [&](std::size_t) { table.add(0, ""); };
    const BatchSummary summary = run_batch(batch, distinct_inputs(batch), steps, evaluator.chunks(), job);

    // An older table is worth more than an empty one, but a merge needs every shard's.
    if (summary.done + summary.skipped == 0 && summary.failed > 0 && batch.shard.count == 1) return summary;
    table.commit();
    if (journal) journal->discard();
    return summary;
}

}  // namespace tensorscope
