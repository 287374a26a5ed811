#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "batch/batch.h"
#include "batch/batch_runner.h"
#include "core/text.h"
#include "document/composite_planes.h"
#include "document/path_template.h"
#include "document/project_file.h"
#include "export/animation.h"
#include "platform/paths.h"
#include "sweep/sweep_statistics.h"

namespace tensorscope {
namespace {

class ImageBatch {
public:
    ImageBatch(const Batch& batch, const std::vector<std::size_t>& inputs, const std::string& output,
               const ParamsOf<ExportSettings>& format)
        : batch_(batch),
          output_(output),
          format_(format),
          file_per_page_(has_page_placeholder(output)),
          inputs_(files_read_by(batch)) {
        fingerprint_ = hash_text(format.to_string(true) + batch.recipe.display.to_string(true),
                                 chain_fingerprint(batch));
        for (const std::string& file : pass_files(batch.recipe.chain)) {
            fingerprint_ = hash_file_stamp(file, fingerprint_);
        }
        for (const std::size_t input : inputs) claim(expand_template(output, batch.inputs[input]), input);
    }

    [[nodiscard]] bool is_complete(const OpenInput& input) const {
        for (std::size_t page = 0; page < (file_per_page_ ? page_count(input) : 1); ++page) {
            if (!is_written(input, page)) return false;
        }
        return true;
    }

    std::function<void()> compute(const OpenInput& input, Evaluator& evaluator, Job& job) {
        if (animates(input)) {
            animate(input, evaluator, job);
            return [] {};
        }
        warn_of_lone_slice(input);
        const auto writer = std::make_shared<PageWriter>(*format_, *batch_.recipe.display);
        const std::size_t cells = batch_.sweep.cell_count();
        for (std::size_t page = 0; page < page_count(input); ++page) {
            const Job::Step step(job, page, page_count(input));
            if (file_per_page_ && batch_.resume && is_written(input, page)) continue;
            const Chain chain = batch_.sweep.chain_at(batch_.recipe.chain, page % cells);
            if (page == 0 || file_per_page_) writer->begin_file(output_file(input, page, chain));
            const NodePtr start =
                writer->input_for(*input.file, input.list.planes[page / cells], input.plane(page / cells));
            writer->write_page(Plan(start, chain), evaluator, job);
        }
        return [this, writer] {
            for (const std::string& warning : writer->finish()) {
                if (batch_.on_warning) batch_.on_warning(warning);
            }
        };
    }

    [[nodiscard]] bool animates(const OpenInput& input) const { return names_animation(path_of(input, 0)); }

private:
    /// The 3D view keeps its crosshair as the image's slice, which its user may not have meant as a choice.
    void warn_of_lone_slice(const OpenInput& input) const {
        const std::optional<Index> z = input.image.plane->z;
        const bool typed =
            std::ranges::any_of(batch_.overrides, [](const Assignment& each) { return each.key == "z"; });
        if (!z || typed || !batch_.on_warning || !has_volume_pass(batch_.recipe.chain)) return;
        batch_.on_warning(
            fmt::format("{}: only slice {} is written, which the project shows. For the whole volume, name "
                        "the file as an input",
                        input.image.path.string(), *z));
    }

    /// With {page} in the name, each file is one frame long.
    void animate(const OpenInput& input, Evaluator& evaluator, Job& job) {
        const Document& recipe = batch_.recipe;
        const SweepStudy study{.document = with_only_image(recipe, input.image), .sweep = batch_.sweep};
        const std::size_t cells = batch_.sweep.cell_count();
        const std::size_t files = file_per_page_ ? page_count(input) : 1;
        for (std::size_t first = 0; first < files; ++first) {
            const Job::Step step(job, first, files);
            if (file_per_page_ && batch_.resume && is_written(input, first)) continue;
            AnimationFrames frames;
            frames.plan = [&](std::size_t i) {
                const std::size_t plane = (first + i) / cells;
                return Plan(
                    shown_input(*input.file, input.list.planes[plane], input.plane(plane), *recipe.display),
                    batch_.sweep.chain_at(recipe.chain, (first + i) % cells));
            };
            frames.label = [&](std::size_t i) {
                const std::string plane = plane_label(*input.file, input.list, (first + i) / cells);
                const std::string cell = study.cell_label((first + i) % cells);
                return fmt::format("{}{}{}", plane, plane.empty() || cell.empty() ? "" : ", ", cell);
            };
            if (cells > 1) frames.usual_fps = recipe.section<SweepSection>().settings->rate;
            OutputFile file = output_file(input, first, batch_.sweep.chain_at(recipe.chain, first % cells));
            file.options.depth = format_->depth;
            for (const std::string& warning :
                 write_animation(frames, recipe, std::move(file), evaluator, job)) {
                if (batch_.on_warning) batch_.on_warning(warning);
            }
        }
    }

    [[nodiscard]] std::size_t page_count(const OpenInput& input) const {
        return input.list.planes.size() * batch_.sweep.cell_count();
    }

    /// {page} is the page's number in its file, and counts on through the steps of a sweep.
    [[nodiscard]] Path path_of(const OpenInput& input, std::size_t page) const {
        const std::size_t cells = batch_.sweep.cell_count();
        const auto number = static_cast<Index>(input.list.planes[page / cells].page * cells + page % cells);
        return expand_template(output_, input.image.path, number);
    }

    [[nodiscard]] std::string fingerprint_of(const OpenInput& input, std::size_t page) const {
        std::string identity = fmt::format("{} {}", input.identity, page);
        if (animates(input)) identity += batch_.recipe.section<AnimationSection>().settings.to_string(true);
        return fmt::format("{:016x}", hash_text(identity, fingerprint_));
    }

    void claim(const Path& path, std::size_t input) {
        inputs_.refuse_overwriting(path);
        const std::size_t owner = owners_.try_emplace(hash_text(name_key(path)), input).first->second;
        if (owner == input) return;
        const std::string clash = fmt::format("{} and {} would both be written to {}", batch_.inputs[owner],
                                              batch_.inputs[input], path.string());
        if (path == output_)
            throw UsageError("{}. Put {{stem}} in the output's name: it becomes each input's name", clash);
        throw Error(
            "{}. Put {{dir}} (the input's folder) or {{name}} (its name with the extension) in the output's "
            "name",
            clash);
    }

    OutputFile output_file(const OpenInput& input, std::size_t page, const Chain& swept) {
        const Path path = path_of(input, page);
        claim(path, input.index);
        Document recipe = with_only_image(
            batch_.recipe,
            file_per_page_ ? input.narrowed_to(page / batch_.sweep.cell_count()) : input.image);
        if (file_per_page_) recipe.chain = swept;
        const Index pages = file_per_page_ ? 1 : static_cast<Index>(page_count(input));
        if (pages > 1 && !holds_pages(path)) {
            throw Error(
                "cannot write {}: a {} file holds one page, and there are {}. Write .tif or .npy, or pick "
                "one with {}. For a file for each page, use a name like {}-{{page}}{}, where {{page}} "
                "becomes its number",
                path.string(), path.extension().string(), pages, setting("page"), path.stem().string(),
                path.extension().string());
        }
        WriteOptions options = write_options(*input.file, recipe.images[0], pages);
        if (file_per_page_) {
            options.series = choose_planes(*input.file, *recipe.images[0].plane).series;
        } else if (batch_.sweep.axes.empty()) {
            options.series = input.list.series;
        }
        if (batch_.take_array && is_standard_stream(path))
            return {path, std::move(options), batch_.take_array};

        Json json = document_to_json(recipe, {path});
        json["export"] = params_to_json(format_);
        json["fingerprint"] = fingerprint_of(input, page);
        for (const SweepAxis& axis : batch_.sweep.axes) json["sweep"].push_back(to_string(axis, swept));
        options.recipe = to_text(json);
        return {path, std::move(options)};
    }

    [[nodiscard]] bool is_written(const OpenInput& input, std::size_t page) const try {
        const Path path = path_of(input, page);
        if (is_standard_stream(path) || !file_stamp(path)) return false;
        JsonFile recipe_file{path};
        const Json json = parse_json(read_recipe(path), recipe_file);
        if (!json.contains("fingerprint") || json["fingerprint"] != fingerprint_of(input, page)) return false;
        // A side file vouches for its array's length, and the array may not open without its axes.
        if (needs_sidecar(path)) return true;
        // Loading the last page refuses a file that was cut short.
        const ImageFilePtr file = open_image(path);
        return file->page(file->page_count() - 1) != nullptr;
    } catch (const Error&) {
        return false;
    }

    const Batch& batch_;
    const std::string& output_;
    const ParamsOf<ExportSettings>& format_;
    bool file_per_page_;
    InputFiles inputs_;
    std::uint64_t fingerprint_ = 0;
    /// Which input each output belongs to, by the hash of its name.
    std::unordered_map<std::uint64_t, std::size_t> owners_;
};

/// The same for the outputs of every page.
std::string output_family(const Path& path) {
    std::string name = name_key(path);
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
}

bool is_export_of(const std::string& candidate, const std::string& output,
                  const std::unordered_set<std::string>& found) try {
    const Document recipe = open_project(candidate).document;
    if (recipe.images.size() != 1) return false;
    const Path source = recipe.images[0].path;
    return found.contains(name_key(source)) && !same_file(source, candidate) &&
           output_family(expand_template(output, source)) == output_family(candidate);
} catch (const Error&) {
    return false;
}

}  // namespace

BatchSummary export_batch(const Batch& batch, const std::string& output,
                          const ParamsOf<ExportSettings>& format, Evaluator& evaluator, Job& job) {
    check_template(output);
    if (!output.ends_with("{name}")) check_writable_name(output);
    const std::vector<std::size_t> inputs = distinct_inputs(batch);
    ImageBatch images(batch, inputs, output, format);
    const auto join_composites = [&](OpenInput& input) {
        if (format->as_shown || images.animates(input))
            keep_one_plane_per_composite(input.list, *input.file, batch.recipe.chain, *batch.recipe.display);
    };
    return run_batch(batch, inputs,
                     {.choose_planes = join_composites,
                      .is_complete = [&](const OpenInput& input) { return images.is_complete(input); },
                      .compute = [&](const OpenInput& input,
                                     Job& share) { return images.compute(input, evaluator, share); }},
                     evaluator.chunks(), job);
}

void drop_earlier_exports(std::vector<std::string>& found, const std::vector<std::string>& named,
                          const std::string& output) {
    std::unordered_set<std::string> families;
    for (const std::string& name : found) families.insert(output_family(expand_template(output, name)));
    const auto in_the_way = [&](const std::string& name) {
        return families.contains(output_family(name)) && std::ranges::find(named, name) == named.end();
    };
    if (std::ranges::none_of(found, in_the_way)) return;
    std::unordered_set<std::string> names;
    for (const std::string& name : found) names.insert(name_key(name));
    std::erase_if(found, [&](const std::string& name) {
        return in_the_way(name) && is_export_of(name, output, names);
    });
}

}  // namespace tensorscope
