#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <functional>
#include "core/affine.h"
#include "core/image_source.h"

namespace tensorscope {

class Operation;
struct Node;
struct Pass;
using NodePtr = std::shared_ptr<const Node>;

/// An image as a recipe: a source, or an operation on another node. Nodes are immutable, cheap to make,
/// and hold no pixels; an Evaluator turns them into tiles.
struct Node {
    ImageInfo info;
    /// Equal keys mean equal pixels.
    std::uint64_t key = 0;
    SourcePtr source;
    std::shared_ptr<const Operation> operation;
    NodePtr input;
    /// Where a position here lies in the source; nothing after a step that scrambles positions.
    std::optional<Affine> source_position = Affine{};
    /// False for a step in the middle of a pass, which nothing else can ask for.
    bool worth_caching = true;
    /// Of the orientation pass's output: the tensor that it describes.
    NodePtr tensor;
    /// Of a computed node whose pixels are slow: what stands for a pyramid level of it in a preview. It gives
    /// null if nothing does.
    std::function<NodePtr(int level)> likeness;
};

NodePtr source_node(SourcePtr source);

/// `identity` must differ whenever the operation would give other pixels for the same input.
NodePtr operation_node(const NodePtr& input, std::shared_ptr<const Operation> operation,
                       std::string_view identity, bool worth_caching = true);

/// `pass` applied to a node. Throws Error if it cannot take it.
NodePtr apply_pass(const NodePtr& input, const Pass& pass);

/// A pyramid level, for display: pixel (x, y) is the mean of the 2^level square that starts at
/// (x, y) * 2^level. NaN is left out, alpha is weighted, and angles are averaged doubled.
NodePtr shrunk_node(const NodePtr& node, int level);

}  // namespace tensorscope
