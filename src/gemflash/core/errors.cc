#include "gemflash/core/errors.hh"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace gemflash
{
namespace
{

std::atomic<bool> anyExtension = false;

} // namespace

std::string
format(const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    const int size = std::vsnprintf(nullptr, 0, pattern, values);
    va_end(values);
    std::string text(size, '\0');
    va_start(values, pattern);
    std::vsnprintf(text.data(), text.size() + 1, pattern, values);
    va_end(values);
    return text;
}

void
rethrowBlaming(const std::string &culprit)
{
    try {
        throw;
    } catch (const InputError &) {
        throw;
    } catch (const RunError &error) {
        const std::string message = error.what();
        throw RunError(message.rfind(culprit, 0) == 0
                           ? message
                           : culprit + ": " + message);
    } catch (const std::exception &error) {
        throw RunError(culprit + " threw an exception: " + error.what());
    } catch (...) {
        throw RunError(culprit + " threw something that is no std::exception");
    }
}

void
suspectExtensions()
{
    anyExtension = true;
}

void
abortOnBug(const char *condition, const char *file, int line)
{
    if (anyExtension) {
        throw RunError(format("%s:%d expects %s; either an extension has "
                              "broken that rule, or gemflash has a bug",
                              file, line, condition));
    }
    std::fprintf(stderr, "gemflash has a bug: %s:%d expects %s\n", file, line,
                 condition);
    std::abort();
}

} // namespace gemflash
