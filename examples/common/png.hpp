// Just enough of the PNG format to save a picture without a library.
#pragma once

#include <cstdint>
#include <span>
#include <string>

/// Saves rows of `width` pixels, at most 21,844, of three bytes each: red, green and blue.
void write_png(const std::string& path, std::uint32_t width, std::span<const std::uint8_t> pixels);
