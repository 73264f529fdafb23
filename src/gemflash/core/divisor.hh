#pragma once

#include <type_traits>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A number that the model often divides by. It acts as a uint32_t, but / and %
 * use a multiplication, which is faster than a division (Granlund and
 * Montgomery, PLDI 1994). The dividend must be below 2^63.
 */
class Divisor
{
  public:
    Divisor() = default;
    explicit Divisor(uint32_t count)
        : value(count), shift(count > 1 ? 32 - __builtin_clz(count - 1) : 0),
          inverse(count ? uint64_t((Wide(1) << (63 + shift)) / count) + 1 : 0),
          narrowInverse(count ? Never / count : 0)
    {}

    Divisor &operator=(uint32_t count) { return *this = Divisor(count); }
    operator uint32_t() const { return value; }

    template <class Count>
    using IfUnsigned = std::enable_if_t<std::is_unsigned_v<Count>, Count>;

    template <class Count>
    friend IfUnsigned<Count> operator/(Count count, const Divisor &by)
    {
        if constexpr (sizeof count <= 4) {
            // For 32 bits, an inverse that is rounded down needs no shift
            // (Robison, ARITH 2005).
            return Wide(uint64_t(count) + 1) * by.narrowInverse >> 64;
        }
        return uint64_t(Wide(uint64_t(count) << 1) * by.inverse >> 64) >>
               by.shift;
    }

    template <class Count>
    friend IfUnsigned<Count> operator%(Count count, const Divisor &by)
    {
        return count - count / by * by.value;
    }

  private:
    uint32_t value = 0;
    uint32_t shift = 0;
    uint64_t inverse = 0;
    uint64_t narrowInverse = 0;
};

inline uint64_t
divideUp(uint64_t count, const Divisor &by)
{
    return (count + by - 1) / by;
}

} // namespace gemflash
