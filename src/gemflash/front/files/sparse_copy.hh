#pragma once

#include <filesystem>

/** These skip holes, since a data set may be one hole as large as a drive. */
namespace gemflash
{

/** Throws std::filesystem::filesystem_error. */
void copySparse(const std::filesystem::path &from,
                const std::filesystem::path &to);
/** False if either cannot be read. */
bool sameBytes(const std::filesystem::path &one,
               const std::filesystem::path &other);

} // namespace gemflash
