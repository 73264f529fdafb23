#pragma once

#include <stdexcept>
#include <string>

namespace gemflash
{

/** The user's mistake. The message names the place, cause and remedy. */
struct InputError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

/** A run that cannot be trusted: a wrong read or a stalled request. */
struct RunError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

/** A file could not be written, which need not cost the run's result. */
struct OutputError : RunError
{
    using RunError::RunError;
};

/** printf into a string. */
std::string format(const char *pattern, ...)
    __attribute__((format(printf, 1, 2)));

/**
 * Call it while handling what a policy or an FTL has thrown. It throws that as
 * a RunError that names `culprit`, or as it is if it is an InputError.
 */
[[noreturn]] void rethrowBlaming(const std::string &culprit);

/** Does `work`, whose exceptions are the culprit's fault. */
template <class Work>
decltype(auto)
blaming(const std::string &culprit, Work work)
{
    try {
        return work();
    } catch (...) {
        rethrowBlaming(culprit);
    }
}

/**
 * An extension has been loaded, so a failed check need no longer be our bug.
 * From now on it throws RunError, and does not abort.
 */
void suspectExtensions();

[[noreturn]] void abortOnBug(const char *condition, const char *file,
                             int line);

} // namespace gemflash

/** Holds unless the model has a bug. Unlike assert, it is in every build. */
#define GEMFLASH_CHECK(condition)                                             \
    (__builtin_expect(bool(condition), 1)                                     \
         ? void()                                                             \
         : ::gemflash::abortOnBug(#condition, __FILE__, __LINE__))
