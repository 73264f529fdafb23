#pragma once

#include <algorithm>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** A time's bucket, where each power of two is cut into 2^Precision. */
template <unsigned Precision>
size_t
logBucket(Time value)
{
    const unsigned shift =
        63 - Precision - __builtin_clzll(value | 1U << Precision);
    return (size_t(shift) << Precision) + (value >> shift);
}

template <unsigned Precision>
Time
middleOfBucket(size_t bucket)
{
    const size_t shift = std::max<size_t>(bucket >> Precision, 1) - 1;
    return ((bucket - (shift << Precision)) << shift) + (Time(1) << shift) / 2;
}

} // namespace gemflash
