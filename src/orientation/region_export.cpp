#include "orientation/region_export.h"

#include <map>

#include "core/error.h"
#include "core/text.h"
#include "document/path_template.h"
#include "orientation/specimen_loader.h"
#include "platform/paths.h"

namespace tensorscope {

void export_regions(const Document& document, const BatchItem& item, const Path& output,
                    const ChunkCachePtr& chunks) {
    refuse_overwriting_input(document, output);
    const std::vector<Roi> rois =
        SpecimenLoader().regions_of_series(document.section<MeasurementSection>(), item, chunks);
    if (rois.empty()) throw Error("{}: it has no regions to export", item.path.string());
    write_imagej_rois(output, rois);
}

void add_region_exports(TableMaker& maker, const Batch& batch, const std::string& pattern) {
    check_template(pattern);
    check_imagej_rois_name(pattern);
    const auto& section = batch.recipe.section<MeasurementSection>();
    if (section.rois.empty() && !section.reads_regions())
        throw UsageError("{}: there are no regions or labels to export", setting("export_rois", pattern));
    if (batch.inputs.size() > 1 &&
        expand_template(pattern, "a/a.tif") == expand_template(pattern, "b/b.tif")) {
        throw UsageError("{}: each input needs a file of its own, so put {{stem}} in the name",
                         setting("export_rois", pattern));
    }
    maker.rows = [&section, pattern, table = maker.rows, inputs = files_read_by(batch),
                  written = std::map<std::string, RoiOwner>()](const BatchItem& item, Evaluator& evaluator,
                                                               Job& job) mutable {
        const Path output = expand_template(pattern, item.path, item.page);
        const RoiOwner image = address_of(item).owner;
        const auto [writer, is_new] = written.try_emplace(name_key(output), image);
        if (writer->second != image) {
            throw Error(
                "the regions of two images or series would both be written to {}. To tell them apart, put "
                "{{page}} or {{dir}} in the name given to {}",
                output.string(), setting("export_rois"));
        }
        if (is_new) {
            inputs.refuse_overwriting(output);
            const std::vector<Roi> rois =
                SpecimenLoader().regions_of_series(section, item, evaluator.chunks());
            if (!rois.empty()) write_imagej_rois(output, rois);
        }
        return table(item, evaluator, job);
    };
    maker.is_file_current = [pattern, others = maker.is_file_current](const ImageEntry& image, Index page) {
        return file_stamp(expand_template(pattern, image.path, page)) && (!others || others(image, page));
    };
}

}  // namespace tensorscope
