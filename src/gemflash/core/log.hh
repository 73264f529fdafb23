#pragma once

#include <string>

#include "gemflash/core/errors.hh"

namespace gemflash
{

/** Where a component's debug lines go; in gem5, to a debug flag. */
class Log
{
  public:
    virtual ~Log() = default;
    virtual bool enabled() const = 0;
    virtual void write(const std::string &line) = 0;
};

} // namespace gemflash

/** Formats nothing unless `log` is set and enabled. */
#define GEMFLASH_LOG(log, ...)                                                \
    (__builtin_expect((log) != nullptr, 0) && (log)->enabled()                \
         ? (log)->write(::gemflash::format(__VA_ARGS__))                      \
         : void())
