#include "document/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "formats/held_arrays.h"
#include "formats/notes.h"
#include "formats/samples/samples.h"
#include "platform/paths.h"
#include "platform/text_encoding.h"

namespace tensorscope {
namespace {

/// Keys are looked up one by one, so a huge object would take quadratic time.
constexpr int most_keys_in_object = 1000;
constexpr std::size_t most_passes_in_chain = 1000;
constexpr std::size_t most_warnings = 100;
constexpr std::string_view escaped_path_prefix = "escaped:";

void check_json_shape(std::string_view text, const Path& name) {
    std::vector<int> keys_by_depth{0};
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char letter = text[i];
        if (letter == '"') in_string = !in_string;
        if (in_string) {
            if (letter == '\\') ++i;
            continue;
        }
        if (letter == '{' || letter == '[') keys_by_depth.push_back(0);
        if ((letter == '}' || letter == ']') && keys_by_depth.size() > 1) keys_by_depth.pop_back();
        if (std::ssize(keys_by_depth) > max_json_depth + 1) {
            throw Error("{}: the JSON is nested more than {} deep", name.string(), max_json_depth);
        }
        if (letter == ':' && ++keys_by_depth.back() > most_keys_in_object) {
            throw Error("{}: a JSON object has more than {} keys", name.string(), most_keys_in_object);
        }
    }
}

/// These mean the same from any folder.
bool has_no_folder(const Path& path) {
    return path.empty() || is_standard_stream(path) || is_sample(path) || is_held(path) ||
           path.string().starts_with("{dir}");
}

Path as_file_name(const Path& relative) {
    return has_no_folder(relative) ? Path("./" + relative.string()) : relative;
}

/// JSON holds only Unicode, but a file's name may be any bytes, as from an old Windows share.
std::string escape_stray_bytes(const std::string& path) {
    if (printable_text(path) == path && !path.starts_with(escaped_path_prefix)) return path;
    std::string escaped(escaped_path_prefix);
    for (const char letter : path) {
        const auto byte = static_cast<unsigned char>(letter);
        escaped +=
            byte < ' ' || byte > '~' || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, letter);
    }
    return escaped;
}

std::string restore_stray_bytes(const std::string& stored) {
    if (!stored.starts_with(escaped_path_prefix)) return stored;
    std::string path;
    for (std::size_t i = escaped_path_prefix.size(); i < stored.size(); ++i) {
        auto byte = static_cast<unsigned char>(stored[i]);
        if (byte == '%' && i + 2 < stored.size()) {
            std::from_chars(&stored[i + 1], &stored[i + 3], byte, 16);
            i += 2;
        }
        path += static_cast<char>(byte);
    }
    return path;
}

Json value_to_json(const Params& params, const ParamSpec& spec) {
    if (spec.type == ParamType::flag) return params.flag(spec.key);
    const std::optional<double> number = spec.is_number() ? params.optional_number(spec.key) : std::nullopt;
    if (!number || !std::isfinite(*number)) return params.text(spec.key);
    const bool negative_zero = *number == 0 && std::signbit(*number);
    if (*number == std::floor(*number) && std::abs(*number) < 1e15 && !negative_zero) {
        return static_cast<std::int64_t>(*number);
    }
    return *number;
}

Pass read_pass(const Json& json, JsonFile& file) {
    Pass pass(find_pass_type(json.at("pass").get<std::string>()));
    warn_of_unknown_keys(json, {"pass", "enabled", "parameters"}, pass.type->name, file);
    pass.enabled = json.value("enabled", true);
    if (!json.contains("parameters")) return pass;
    Json parameters = json["parameters"];
    const ParamSpec* named = pass.file_param();
    if (pass.type->with_saved_file != nullptr && parameters.contains(named->key)) {
        // Its other keys are declared in that file.
        const std::string path = file.resolved(parameters[named->key].get<std::string>()).string();
        parameters.erase(named->key);
        std::vector<std::string> keys;
        for (const auto& item : parameters.items()) keys.push_back(item.key());
        pass.params = pass.type->with_saved_file(pass.params, path, keys);
    }
    for (const ParamSpec& spec : pass.params.schema()) {
        if (spec.member.is_path && parameters.contains(spec.key))
            parameters[spec.key] = file.resolved(parameters[spec.key].get<std::string>()).string();
    }
    read_params(parameters, pass.params, pass.type->name, file);
    return pass;
}

}  // namespace

std::string JsonFile::stored(const Path& target) const {
    if (has_no_folder(target)) return portable_name(target);
    // With links followed, since ".." climbs out of the real folder.
    const Path whole = real_name(target);
    const Path way = relative_path(whole, real_path(path).parent_path());
    return escape_stray_bytes(portable_name(way.empty() ? whole : as_file_name(way)));
}

Path JsonFile::resolved(const std::string& stored_path) const {
    if (has_no_folder(stored_path)) return stored_path;
    const Path named = restore_stray_bytes(stored_path);
    const Path whole = tidy_path(named.has_root_path() ? named : real_path(path).parent_path() / named);
    const Path from_here = relative_path(whole, real_path("."));
    return from_here.empty() || *from_here.begin() == ".." ? whole : as_file_name(from_here);
}

void JsonFile::warn(std::string_view message) {
    if (warnings.size() > most_warnings) return;
    if (warnings.size() == most_warnings) message = "it has more faults, which are not listed";
    warnings.push_back(fmt::format("{}: {}", path.string(), message));
}

Json parse_json(std::string_view bytes, JsonFile& file) try {
    if (bytes.size() > max_text_bytes) {
        throw Error("{}: the JSON is longer than {} MiB", file.path.string(), max_text_bytes >> 20);
    }
    const std::string text = decode_text(bytes, file.path.string());
    if (encoding_of(bytes) == assumed_encoding)
        file.warn("it is not in UTF-8, so it is read as Windows-1252. If names look wrong, save it as UTF-8");
    check_json_shape(text, file.path);
    require_memory_for_json(text);
    return Json::parse(text);
} catch (const Json::exception& failure) {
    const std::string_view message = failure.what();
    throw Error("{}: damaged JSON: {}", file.path.string(), message.substr(message.find("] ") + 2, 200));
} catch (const std::bad_alloc&) {
    throw Error("{}: there is not enough memory to read it", file.path.string());
}

std::string to_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void warn_of_unknown_keys(const Json& json, const std::vector<std::string>& known, std::string_view what,
                          JsonFile& file) {
    if (!json.is_object() || file.from_newer_version) return;
    for (const auto& item : json.items()) {
        if (std::ranges::find(known, item.key()) != known.end()) continue;
        file.warn(fmt::format("{}: the unknown key '{}' was left out. {}The keys are {}", what, item.key(),
                              suggestion(item.key(), known), join(known, ", ")));
    }
}

Json params_to_json(const Params& params) {
    Json json = Json::object();
    for (const ParamSpec& spec : params.schema()) json[spec.key] = value_to_json(params, spec);
    return json;
}

void read_params(const Json& json, Params& params, std::string_view what, JsonFile& file) {
    if (!json.is_object()) {
        file.warn(fmt::format("{}: the settings are not an object, and were left out", what));
        return;
    }
    for (const auto& [key, value] : json.items()) {
        try {
            params.set(key, value.is_string() ? value.get<std::string>() : value.dump());
        } catch (const Error& failure) {
            file.warn(fmt::format("{}: {}. It was left out", what, failure.what()));
        }
    }
}

Json chain_to_json(const Chain& chain, const JsonFile& file) {
    Json json = Json::array();
    for (const Pass& pass : chain) {
        Json& entry = json.emplace_back();
        entry["pass"] = pass.type->name;
        entry["enabled"] = pass.enabled;
        entry["parameters"] = params_to_json(pass.params);
        for (const ParamSpec& spec : pass.params.schema()) {
            if (spec.member.is_path) entry["parameters"][spec.key] = file.stored(pass.params.text(spec.key));
        }
    }
    return json;
}

Chain read_chain(const Json& json, JsonFile& file) {
    if (!json.is_array()) throw Error("it is not a list of passes");
    if (json.size() > most_passes_in_chain) throw Error("it has more than {} passes", most_passes_in_chain);
    Chain chain;
    for (std::size_t i = 0; i < json.size(); ++i) {
        try {
            chain.push_back(read_pass(json[i], file));
        } catch (const Error& failure) {
            file.warn(fmt::format("pass {} was left out: {}", i + 1, failure.what()));
        } catch (const Json::exception&) {
            file.warn(fmt::format("pass {} is damaged, and was left out", i + 1));
        }
    }
    return chain;
}

}  // namespace tensorscope
