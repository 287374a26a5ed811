#include <algorithm>
#include <array>

#include "cli/console.h"
#include "cli/workbench.h"
#include "core/text.h"
#include "io/table.h"
#include "pipeline/interp1.h"
#include "project/protected_files.h"

namespace tensorscope::cli {
namespace {

std::vector<double> typed_queries(const Arguments& arguments, const io::Table& samples) {
    std::vector<double> queries;
    for (const std::string& list : arguments.all("at")) {
        for (const std::string_view word : split(list, ',')) {
            const std::optional<double> query = io::parse_query(word, samples);
            if (!query && samples.time) {
                throw UsageError("--at: '{}' is not a time like those of {}, such as {}", word, samples.name,
                                 samples.spell(samples.x.values[0]));
            }
            if (!query) throw UsageError("--at: '{}' is not a number", word);
            queries.push_back(*query);
        }
    }
    return queries;
}

void report_table_notes(const std::string& name, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) report(fmt::format("{}: {}", name, note));
}

std::vector<double> filed_queries(const io::Path& path, const io::Table& samples, const Params& reading) {
    io::Queries queries = io::read_queries(path, samples, reading);
    report_table_notes(io::input_name(path), queries.notes);
    return std::move(queries.values);
}

void check_interp1_files(const Arguments& arguments) {
    const io::Path output = arguments.text("output");
    const std::string extension = io::lower_extension(output);
    if (!extension.empty() && extension != ".csv" && extension != ".txt" && extension != ".npy") {
        throw UsageError("{}: the output must be .csv or .npy", output.string());
    }
    if (arguments.text("TABLE") == "-" && arguments.text("queries") == "-") {
        throw UsageError("TABLE and --queries cannot both be standard input");
    }
    project::refuse_overwriting({arguments.text("TABLE"), arguments.text("queries")}, output);
}

int run_interp1(const Arguments& arguments) {
    const Params params = arguments.applied_to(Params(interp1_schema()));
    const Interp1Settings settings = interp1_settings(params);
    const Params reading = arguments.applied_to(Params(io::table_schema()));
    const std::optional<std::int64_t> steps = arguments.integer("steps", 2, io::max_table_cells);
    if (std::ranges::count_if(std::array{"at", "queries", "steps"},
                              [&](const char* name) { return arguments.has(name); }) != 1) {
        throw UsageError("give exactly one of --at, --queries and --steps");
    }
    check_interp1_files(arguments);

    const io::Table samples = io::sorted_table(io::read_table(arguments.text("TABLE"), reading),
                                               params.choice<io::Duplicates>("duplicates"));
    report_table_notes(samples.name, samples.notes);
    std::vector<double> queries = steps ? even_queries(samples, *steps)
                                  : arguments.has("at")
                                      ? typed_queries(arguments, samples)
                                      : filed_queries(arguments.text("queries"), samples, reading);
    if (constexpr std::size_t most = 5 * io::max_table_cells; queries.size() * samples.series.size() > most) {
        throw Error("{}: {} queries in {} series are past the limit of {} results", samples.name,
                    queries.size(), samples.series.size(), most);
    }

    Workbench bench(arguments);
    Progress progress("Interpolating");
    const io::Table result =
        interpolate_table(bench.engine(), samples, settings, std::move(queries), progress.job());
    const io::Path output = arguments.text("output");
    if (output.empty()) {
        print(io::table_to_csv(result, settings.single));
    } else {
        io::write_table(output, result, settings.single);
    }
    return 0;
}

}  // namespace

Command interp1_command() {
    const Options own{
        {.name = "at",
         .value = "X,...",
         .help = "The queries, in any order. Write --at=-1,2 if the first is negative.",
         .repeatable = true},
        {.name = "queries",
         .value = "FILE",
         .help = "The queries, as a .npy vector or the first column of a table."},
        {.name = "steps", .value = "N", .help = "N evenly spaced queries, from the first knot to the last."},
        {.name = "output",
         .letter = 'o',
         .value = "OUTPUT",
         .help = "A .csv or .npy file, or - for .npy on standard output. Without it, CSV is printed."},
    };
    return {
        .name = "interp1",
        .summary = "Interpolate the series of a table.",
        .description =
            "Evaluates every series of a table at the queries, on the engine. The result is a table of the "
            "same form, with the queries in its first column and numbers that read back exactly.\n\n"
            "x may be numbers, dates or timestamps, and queries are then spelled the same way. Where a "
            "file can be read in two ways, the error names the option that settles it.",
        .positionals =
            {{.name = "TABLE",
              .help =
                  "A CSV file or an (n, 1 + series) .npy array: x, then the series. - is standard input."}},
        .options = concatenate(
            {own, options_from(*interp1_schema()), options_from(*io::table_schema(), "Reading the table")}),
        .examples = {{"Two values", "interp1 table.csv --at=1,2.5"},
                     {"A smooth curve that never overshoots",
                      "interp1 table.csv --steps 200 --method pchip -o curve.csv"},
                     {"One column, on a date", "interp1 co2.csv --y CO2 --at=1990-06-15"}},
        .run = run_interp1};
}

}  // namespace tensorscope::cli
