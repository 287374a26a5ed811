#include "draw/text_shaping.h"

#include <cairo-ft.h>
#include <cairo.h>
#include <fmt/core.h>
#include <fontconfig/fontconfig.h>
#include <freetype/ftadvanc.h>
#include <hb.h>
#include <raqm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "core/error.h"
#include "draw/painter.h"
#include "platform/system.h"
#include "platform/text_encoding.h"

namespace tensorscope {
namespace {

/// The size at which text is shaped, in FreeType's 64ths of a pixel.
constexpr int shaping_em = 2048 * 64;

/// A font file, opened twice because cairo changes the size of the face that it is given.
struct Face {
    FT_Face for_shaping = nullptr;
    cairo_font_face_t* for_drawing = nullptr;
};

hb_script_t script_of(char32_t character) {
    return hb_unicode_script(hb_unicode_funcs_get_default(), character);
}

/// Accents and joiners, which belong to the letter before them.
bool is_attached(char32_t character) {
    return script_of(character) == HB_SCRIPT_INHERITED;
}

/// The installed fonts, best first. Reading their list is slow, so it waits until a character needs it.
std::span<FcPattern*> system_fonts(bool bold) {
    static std::array<FcFontSet*, 2> sorted{};
    FcFontSet*& fonts = sorted[bold ? 1 : 0];
    if (fonts == nullptr) {
        FcPattern* wanted =
            FcNameParse(reinterpret_cast<const FcChar8*>(bold ? "sans-serif:demibold" : "sans-serif"));
        FcConfigSubstitute(nullptr, wanted, FcMatchPattern);
        FcDefaultSubstitute(wanted);
        FcResult result = FcResultMatch;
        fonts = FcFontSort(nullptr, wanted, FcFalse, nullptr, &result);
        FcPatternDestroy(wanted);
    }
    return fonts == nullptr ? std::span<FcPattern*>() : std::span(fonts->fonts, fonts->nfont);
}

bool has_outline_for(const FcPattern* font, char32_t character) {
    FcCharSet* characters = nullptr;
    FcBool outline = FcFalse;
    FcBool colour = FcFalse;
    FcPatternGetBool(font, FC_OUTLINE, 0, &outline);
    FcPatternGetBool(font, FC_COLOR, 0, &colour);
    return outline == FcTrue && colour == FcFalse &&
           FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character) == FcTrue;
}

/// The faces in use. They live as long as the process, because cairo's glyph cache does.
class Shaper {
public:
    Shaper() {
        // This makes a static Cairo 1.16 for Windows set up its locks, which making a font face does not.
        cairo_pattern_destroy(cairo_pattern_create_rgb(0, 0, 0));
        if (FT_Init_FreeType(&library_) != 0) throw Error("cannot draw text: FreeType did not start");
        for (const Font font : {Font::regular, Font::bold, Font::mono}) {
            const std::string_view file = font_file(font);
            const FT_Open_Args source{.flags = FT_OPEN_MEMORY,
                                      .memory_base = reinterpret_cast<const FT_Byte*>(file.data()),
                                      .memory_size = static_cast<FT_Long>(file.size())};
            if (!open(source, 0)) throw Error("cannot draw text: FreeType cannot read the built-in font");
        }
    }

    std::vector<Cluster> shape(const std::u32string& text, Font font) {
        const std::scoped_lock lock(mutex_);
        std::vector<std::size_t> faces;
        faces.reserve(text.size());
        for (const char32_t character : text)
            faces.push_back(choose_face(character, font, faces.empty() ? built_in(font) : faces.back()));
        const auto is_installed = [](std::size_t face) { return face > built_in(Font::mono); };
        if (std::ranges::any_of(faces, is_installed) || std::ranges::any_of(text, is_attached))
            return lay_out(text, faces);
        // The built-in fonts' scripts need no shaping, and the window sets them in the same simple way.
        std::vector<Cluster> clusters;
        for (std::size_t i = 0; i < text.size(); ++i) {
            const unsigned index = glyph_index(faces[i], text[i]);
            FT_Face face = faces_[faces[i]].for_shaping;
            FT_Fixed advance = 0;
            FT_Get_Advance(face, index, FT_LOAD_NO_SCALE, &advance);
            clusters.push_back(
                {{{faces[i], index}}, static_cast<double>(advance) / face->units_per_EM, text[i], {text[i]}});
        }
        return clusters;
    }

    cairo_font_face_t* cairo_face(std::size_t face) {
        const std::scoped_lock lock(mutex_);
        return faces_[face].for_drawing;
    }

private:
    static std::size_t built_in(Font font) { return static_cast<std::size_t>(font); }

    [[nodiscard]] unsigned glyph_index(std::size_t face, char32_t character) const {
        return FT_Get_Char_Index(faces_[face].for_shaping, character);
    }

    std::optional<std::size_t> open(const FT_Open_Args& source, int index) {
        std::array<FT_Face, 2> copies{};
        for (FT_Face& copy : copies) {
            if (FT_Open_Face(library_, &source, index, &copy) != 0) return std::nullopt;
        }
        FT_Set_Char_Size(copies[0], shaping_em, 0, 0, 0);
        faces_.push_back({copies[0], cairo_ft_font_face_create_for_ft_face(copies[1], 0)});
        return faces_.size() - 1;
    }

    std::optional<std::size_t> open_installed(std::string path, int index = 0) {
        const auto [entry, is_new] = installed_.try_emplace({path, index});
        if (is_new) entry->second = open({.flags = FT_OPEN_PATHNAME, .pathname = path.data()}, index);
        return entry->second;
    }

    std::optional<std::size_t> open_installed(const FcPattern* font) {
        FcChar8* path = nullptr;
        int index = 0;
        FcPatternGetInteger(font, FC_INDEX, 0, &index);
        if (FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch) return std::nullopt;
        return open_installed(reinterpret_cast<char*>(path), index);
    }

    /// Letters join only within one face, so a word stays with the `previous` character's while it can.
    std::size_t choose_face(char32_t character, Font font, std::size_t previous) {
        const std::size_t first = is_attached(character) ? previous : built_in(font);
        for (const std::size_t face : {first, built_in(Font::regular), previous}) {
            if (glyph_index(face, character) != 0) return face;
        }
        // Where no other program keeps Fontconfig's list, making it would stop the window for many seconds.
        for (const Path& file : usual_fonts(font == Font::bold)) {
            const auto face = open_installed(file.string());
            if (face && glyph_index(*face, character) != 0) return *face;
        }
        for (const FcPattern* installed : system_fonts(font == Font::bold)) {
            if (!has_outline_for(installed, character)) continue;
            if (const auto face = open_installed(installed)) return *face;
        }
        return built_in(font);
    }

    [[nodiscard]] std::vector<Cluster> lay_out(const std::u32string& text,
                                               const std::vector<std::size_t>& faces) const {
        const std::unique_ptr<raqm_t, decltype(&raqm_destroy)> line(raqm_create(), raqm_destroy);
        const std::vector<std::uint32_t> codes(text.begin(), text.end());
        raqm_set_text(line.get(), codes.data(), codes.size());
        // As in SVG, so that a file name keeps its extension on the right.
        raqm_set_par_direction(line.get(), RAQM_DIRECTION_LTR);
        raqm_set_freetype_load_flags(line.get(), FT_LOAD_NO_HINTING);
        // The built-in fonts would turn "3x4" into a product and "->" into an arrow.
        raqm_add_font_feature(line.get(), "-calt", -1);
        for (std::size_t i = 0; i < faces.size(); ++i)
            raqm_set_freetype_face_range(line.get(), faces_[faces[i]].for_shaping, i, 1);
        std::size_t count = 0;
        const raqm_glyph_t* glyphs = raqm_layout(line.get()) ? raqm_get_glyphs(line.get(), &count) : nullptr;

        const auto ems = [](int length) { return static_cast<double>(length) / shaping_em; };
        std::set<std::size_t> cluster_starts{text.size()};
        for (std::size_t i = 0; i < count; ++i) cluster_starts.insert(glyphs[i].cluster);
        std::vector<Cluster> clusters;
        for (std::size_t i = 0; i < count; ++i) {
            const raqm_glyph_t& glyph = glyphs[i];
            const bool starts = i == 0 || glyph.cluster != glyphs[i - 1].cluster;
            Cluster& cluster = starts ? clusters.emplace_back() : clusters.back();
            const auto face = static_cast<std::size_t>(
                std::ranges::find(faces_, glyph.ftface, &Face::for_shaping) - faces_.begin());
            cluster.glyphs.push_back(
                {face, glyph.index, cluster.advance + ems(glyph.x_offset), -ems(glyph.y_offset)});
            cluster.advance += ems(glyph.x_advance);
            const char32_t character = text[glyph.cluster];
            cluster.character = starts && glyph.index == glyph_index(face, character) ? character : 0;
            cluster.text =
                text.substr(glyph.cluster, *cluster_starts.upper_bound(glyph.cluster) - glyph.cluster);
        }
        return clusters;
    }

    std::mutex mutex_;
    FT_Library library_ = nullptr;
    /// The built-in ones come first, in the order of Font.
    std::vector<Face> faces_;
    /// Nothing for a file that cannot be read.
    std::map<std::pair<std::string, int>, std::optional<std::size_t>> installed_;
};

Shaper& shaper() {
    static auto& only = *new Shaper;
    return only;
}

struct FontWarnings {
    std::mutex mutex;
    std::set<hb_script_t> scripts;
    std::vector<std::string> pending;
};

FontWarnings font_warnings;

void warn_of_missing_glyphs(std::string_view text, const std::vector<Cluster>& clusters) {
    const std::scoped_lock lock(font_warnings.mutex);
    char32_t example = 0;
    for (const Cluster& cluster : clusters) {
        const Glyph& glyph = cluster.glyphs[0];
        // U+FFFD stands for a byte that was no character, which no font would mend.
        if (glyph.index != 0 || cluster.character == 0 || cluster.character == 0xfffd) continue;
        if (font_warnings.scripts.insert(script_of(cluster.character)).second && example == 0)
            example = cluster.character;
    }
    if (example == 0) return;
    font_warnings.pending.push_back(
        fmt::format("'{}' has characters that no installed font can draw, such as U+{:04X}, so they show as "
                    "boxes. Install a font that has them (the Noto fonts cover most scripts) and start "
                    "Tensorscope again.",
                    printable_text(text), static_cast<std::uint32_t>(example)));
}

std::string utf8_of(const std::u32string& text) {
    std::string bytes;
    for (const char32_t character : text) {
        std::array<FcChar8, FC_UTF8_MAX_LEN> encoded{};
        bytes.append(encoded.begin(), encoded.begin() + FcUcs4ToUtf8(character, encoded.data()));
    }
    return bytes;
}

}  // namespace

std::u32string code_points(std::string_view text) {
    const std::string line = printable_text(text);
    std::u32string characters;
    for (std::size_t i = 0; i < line.size();) {
        FcChar32 character = 0;
        i += std::max(1, FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(&line[i]), &character,
                                      static_cast<int>(line.size() - i)));
        characters += static_cast<char32_t>(character);
    }
    return characters;
}

std::vector<Cluster> shape_text(std::string_view text, Font font) {
    std::u32string characters = code_points(text);
    // A right-to-left override in a name would spell the rest of its message backwards.
    std::ranges::replace(characters, U'\x202e', U'\xfffd');
    std::vector<Cluster> clusters = shaper().shape(characters, font);
    warn_of_missing_glyphs(text, clusters);
    return clusters;
}

Cluster shape_character(char32_t character, Font font) {
    const std::vector<Cluster> clusters = shaper().shape({character}, font);
    return clusters.empty() ? Cluster{} : clusters[0];
}

void trace_cluster(cairo_t* context, const Cluster& cluster, double x, double y, double size) {
    for (const Glyph& glyph : cluster.glyphs) {
        cairo_set_font_face(context, shaper().cairo_face(glyph.face));
        cairo_set_font_size(context, size);
        const cairo_glyph_t placed{glyph.index, x + size * glyph.x, y + size * glyph.y};
        cairo_glyph_path(context, &placed, 1);
    }
}

void show_text(cairo_t* context, std::string_view text, Font font, double x, double y, double size) {
    cairo_set_font_size(context, size);
    for (const Cluster& cluster : shape_text(text, font)) {
        // A mark may come from another font than its letter. The characters go with the first glyphs.
        std::string characters = utf8_of(cluster.text);
        for (auto glyph = cluster.glyphs.begin(); glyph != cluster.glyphs.end(); characters.clear()) {
            const std::size_t face = glyph->face;
            std::vector<cairo_glyph_t> run;
            for (; glyph != cluster.glyphs.end() && glyph->face == face; ++glyph)
                run.push_back({glyph->index, x + size * glyph->x, y + size * glyph->y});
            const cairo_text_cluster_t whole{static_cast<int>(characters.size()),
                                             static_cast<int>(run.size())};
            cairo_set_font_face(context, shaper().cairo_face(face));
            cairo_show_text_glyphs(context, characters.c_str(), whole.num_bytes, run.data(), whole.num_glyphs,
                                   &whole, 1, {});
        }
        x += cluster.advance * size;
    }
}

double measure_text(std::string_view text, const TextStyle& style) {
    double ems = 0;
    for (const Cluster& cluster : shape_text(text, style.font)) ems += cluster.advance;
    return ems * style.size;
}

std::vector<std::string> take_font_warnings() {
    const std::scoped_lock lock(font_warnings.mutex);
    return std::exchange(font_warnings.pending, {});
}

ClusterPicture draw_cluster(const Cluster& cluster, double size) {
    // Room for marks and overhangs. Marks piled up without end are cut off.
    const int margin = static_cast<int>(std::ceil(1.5 * size));
    const double advance = cluster.advance * size;
    cairo_surface_t* surface = cairo_image_surface_create(
        CAIRO_FORMAT_A8, static_cast<int>(std::clamp(advance, 0.0, 8 * size)) + 2 * margin, 2 * margin);
    cairo_t* context = cairo_create(surface);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(context, options);
    cairo_font_options_destroy(options);
    trace_cluster(context, cluster, margin, margin, size);
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
    cairo_path_extents(context, &left, &top, &right, &bottom);
    cairo_fill(context);
    cairo_destroy(context);
    cairo_surface_flush(surface);

    const auto inside = [](double edge, int side) { return std::clamp(static_cast<int>(edge), 0, side); };
    const int x0 = inside(std::floor(left), cairo_image_surface_get_width(surface));
    const int x1 = inside(std::ceil(right), cairo_image_surface_get_width(surface));
    const int y0 = inside(std::floor(top), cairo_image_surface_get_height(surface));
    const int y1 = inside(std::ceil(bottom), cairo_image_surface_get_height(surface));
    ClusterPicture picture{static_cast<float>(std::round(advance)), x0 - margin, y0 - margin, x1 - x0,
                           y1 - y0};
    for (std::ptrdiff_t y = y0; y < y1; ++y) {
        const std::uint8_t* row =
            cairo_image_surface_get_data(surface) + y * cairo_image_surface_get_stride(surface);
        picture.coverage.insert(picture.coverage.end(), row + x0, row + x1);
    }
    cairo_surface_destroy(surface);
    return picture;
}

}  // namespace tensorscope
