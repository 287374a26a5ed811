#pragma once

#include "project/batch.h"

namespace tensorscope::project {

/// The orientation figure of one plane of the document's current image, as PNG or SVG, with its recipe.
void export_figure(const Document& document, const BatchItem& item, const io::Path& output,
                   Evaluator& evaluator, Job& job);

}  // namespace tensorscope::project
