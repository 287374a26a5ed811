find_package(GIF 5 REQUIRED)

add_room(formats LIBRARIES
    PkgConfig::libtiff_4 PkgConfig::libpng PkgConfig::libjpeg PkgConfig::OpenEXR PkgConfig::libzip
    PkgConfig::zlib PkgConfig::libzstd PkgConfig::blosc PkgConfig::libjxr PkgConfig::libopenjp2
    PkgConfig::stb PkgConfig::libwebpmux PkgConfig::libwebpdemux PkgConfig::libwebp GIF::GIF pugixml)
