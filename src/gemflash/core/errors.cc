#include "gemflash/core/errors.hh"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace gemflash
{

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
abortOnBug(const char *condition, const char *file, int line)
{
    std::fprintf(stderr, "gemflash has a bug: %s:%d expects %s\n", file, line,
                 condition);
    std::abort();
}

} // namespace gemflash
