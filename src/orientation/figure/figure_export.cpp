#include "orientation/figure/figure_export.h"

#include <nlohmann/json.hpp>
#include <set>
#include "core/text.h"
#include "document/path_template.h"
#include "document/project_file.h"
#include "export/figure_file.h"
#include "orientation/figure/figure.h"
#include "orientation/specimen_loader.h"
#include "orientation/volume/volume_figure.h"
#include "platform/paths.h"

namespace tensorscope {
namespace {

/// Whether it was made with this recipe, and since its image, mask and regions last changed.
bool is_figure_current(const Document& recipe, Index page, const Path& figure) try {
    const auto changed = [](const Path& path) { return file_stamp(path).value_or(FileStamp{}).modified_ns; };
    const Path& image = recipe.images[0].path;
    std::int64_t newest_input = changed(image);
    for (const std::string& pattern : companion_files(recipe))
        newest_input = std::max(newest_input, changed(expand_template(pattern, image, page)));
    JsonFile file;
    return changed(figure) >= newest_input &&
           to_text(read_project_json(figure, file)) == recipe_text(recipe, figure);
} catch (const Error&) {
    return false;
}

}  // namespace

Figure orientation_figure(const Document& document, const BatchItem& item, Evaluator& evaluator, Job& job,
                          std::any* measured) {
    return (measures_volumes(item.chain) ? volume_figure : plane_figure)(document, item, evaluator, job,
                                                                         measured);
}

void add_figures(TableMaker& maker, const Batch& batch, const std::string& pattern) {
    check_template(pattern);
    check_figure_name(pattern);
    if (batch.inputs.size() > 1 && expand_template(pattern, "a/a.tif") == expand_template(pattern, "b/b.tif"))
        throw UsageError("{}: each input needs a figure of its own, so put {{stem}} in the name",
                         setting("figure", pattern));
    maker.rows = [&batch, pattern, table = maker.rows, inputs = files_read_by(batch),
                  loader = std::make_shared<SpecimenLoader>(), written = std::set<std::string>()](
                     const BatchItem& item, Evaluator& evaluator, Job& job) mutable {
        const auto& section = batch.recipe.section<MeasurementSection>();
        if (loader->has_nothing_to_measure(section, item, evaluator.chunks()))
            return table(item, evaluator, job);
        const Path output = expand_template(pattern, item.path, item.page);
        if (!written.insert(name_key(output)).second) {
            throw Error(
                "two figures would both be written to {}. To tell them apart, put {{page}} (the page number) "
                "or {{dir}} (the image's folder) in the name given to {}",
                output.string(), setting("figure"));
        }
        inputs.refuse_overwriting(output);
        const Document recipe = with_only_image(batch.recipe, *item.image);
        BatchItem measured = item;
        for (const std::string& warning : write_figure(
                 orientation_figure(recipe, item, evaluator, job, &measured.worked_out), recipe, output))
            if (batch.on_warning) batch.on_warning(warning);
        return table(measured, evaluator, job);
    };
    maker.is_file_current = [&batch, pattern](const ImageEntry& image, Index page) {
        return is_figure_current(with_only_image(batch.recipe, image), page,
                                 expand_template(pattern, image.path, page));
    };
}

}  // namespace tensorscope
