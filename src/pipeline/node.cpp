#include "pipeline/node.h"

#include "core/text.h"
#include "passes/pyramid/halve.h"
#include "passes/shader/shader_pass.h"

namespace tensorscope {
namespace {

Node make_node(const NodePtr& input, OperationPtr operation, std::uint64_t key) {
    Node node{.info = operation->output(), .key = key, .input = input, .source_position = std::nullopt};
    if (const auto step = operation->input_position(); step && input->source_position) {
        node.source_position = input->source_position->after(*step);
    }
    node.operation = std::move(operation);
    return node;
}

std::uint64_t key_after(const Node& input, std::string_view identity) {
    return hash_text(identity, hash_text(std::to_string(input.key)));
}

/// Only the last of a pass's operations is cached.
NodePtr append_operations(NodePtr node, const Operations& operations, std::string_view identity) {
    for (const OperationPtr& operation : operations) {
        Node next = make_node(node, operation, key_after(*node, identity));
        if (const OperationPtr fused = node->operation ? operation->fused_after(*node->operation) : nullptr) {
            next = make_node(node->input, fused, next.key);
        }
        next.worth_caching = operation == operations.back();
        if (node->info.content != Content::orientation && next.info.content == Content::orientation)
            next.tensor = node;
        node = std::make_shared<const Node>(std::move(next));
    }
    return node;
}

}  // namespace

NodePtr source_node(SourcePtr source) {
    Node node{.info = source->info(), .key = hash_text(fmt::format("source {}", source->id()))};
    node.source = std::move(source);
    return std::make_shared<const Node>(std::move(node));
}

NodePtr operation_node(const NodePtr& input, OperationPtr operation, std::string_view identity,
                       bool worth_caching) {
    Node node = make_node(input, std::move(operation), key_after(*input, identity));
    node.worth_caching = worth_caching;
    return std::make_shared<const Node>(std::move(node));
}

NodePtr apply_pass(const NodePtr& input, const Pass& pass) {
    return append_operations(input, pass.type->bind(pass.params, input->info),
                             to_string(pass) + code_fingerprint(pass));
}

NodePtr shrunk_node(const NodePtr& node, int level) {
    if (level == 0) return node;
    // Tensors average without any trigonometry, and the angle is then needed only at the small size.
    if (node->tensor) return apply_pass(shrunk_node(node->tensor, level), parse_pass("orientation"));
    const NodePtr larger = shrunk_node(node, level - 1);
    return append_operations(larger, halving(larger->info), "halve");
}

}  // namespace tensorscope
