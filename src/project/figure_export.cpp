#include "project/figure_export.h"

#include "figure/orientation_figure.h"
#include "project/canvas_file.h"
#include "project/subject_loader.h"

namespace tensorscope::project {

void export_figure(const Document& document, const BatchItem& item, const io::Path& output,
                   Evaluator& evaluator, Job& job) {
    check_canvas_name(output);
    refuse_overwriting_input(document, output);
    const MeasurementSection& section = document.measurement;
    const figure::Canvas canvas = figure::orientation_figure(
        evaluator, {SubjectLoader().load(section, item), document.display, section.overlay, section.figure},
        job);
    write_canvas(canvas, section.figure.number("figure_width") / canvas.width, document, output);
}

}  // namespace tensorscope::project
