#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace gemflash
{

/** How one kind of number is written: digits, and then one of its units. */
struct Notation
{
    /** By the kind's name in GEMFLASH_SETTING, such as "size" or "rate". */
    static const Notation &of(std::string_view kind);

    /** In the unit whose scale is 1. Empty if it is not written so. */
    std::optional<double> read(std::string_view text) const;

    /** What an error message tells the user to write. */
    const char *advice;
    /** Ends "is not a whole number", or is null if fractions are allowed. */
    const char *step;
    /** Each unit's name and scale, from the smallest. */
    std::vector<std::pair<std::string_view, double>> units;
};

/**
 * Reads an amount as fio writes it, such as 512, 4k or 10GiB. The unit may be
 * in either case, and k is 1024. Empty unless it is from 0 to 2^62.
 */
std::optional<double> readFioAmount(std::string_view text);

/** Without the spaces and tabs at either end. */
std::string_view withoutBlanks(std::string_view text);

} // namespace gemflash
