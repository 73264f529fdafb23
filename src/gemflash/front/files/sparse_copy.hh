#pragma once

#include <filesystem>

/** Both functions skip holes, as a sparse file may be as large as a drive. */
namespace gemflash
{

/** Throws std::filesystem::filesystem_error. */
void copySparse(const std::filesystem::path &from,
                const std::filesystem::path &to);
/** Whether two files have the same contents. False if either is unreadable. */
bool sameBytes(const std::filesystem::path &one,
               const std::filesystem::path &other);

} // namespace gemflash
