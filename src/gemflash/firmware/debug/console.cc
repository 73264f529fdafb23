#include "gemflash/firmware/debug/console.hh"

#include <cstring>

#include "gemflash/core/errors.hh"

namespace gemflash::firmware
{
namespace
{

constexpr size_t LongestLine = 4096;

} // namespace

std::string
printable(const std::string &text)
{
    std::string shown;
    for (const char letter : text) {
        const bool control = std::iscntrl(uint8_t(letter)) && letter != '\t';
        shown += control ? format("\\x%02x", letter) : std::string(1, letter);
    }
    return shown;
}

Console::Console(const std::string &path)
    : file(path.empty() ? stderr : std::fopen(path.c_str(), "ae"))
{
    if (!file) {
        throw InputError(format("%s: cannot write the firmware's output: %s",
                                path.c_str(), std::strerror(errno)));
    }
}

Console::~Console()
{
    for (const std::string &line : unfinished) {
        if (!line.empty()) {
            say(line);
        }
    }
    if (file != stderr) {
        std::fclose(file);
    }
}

void
Console::print(uint32_t core, Time when, const std::string &text)
{
    unfinished.resize(std::max<size_t>(unfinished.size(), core + 1));
    std::string &line = unfinished[core];
    for (const char letter : text) {
        if (line.empty()) {
            line = when == Never
                       ? format("[core %u, before the run] ", core)
                       : format("[core %u, %lu.%03lu us] ", core,
                                when / Microsecond, when / Nanosecond % 1000);
        }
        if (letter != '\n') {
            line += letter;
        }
        if (letter == '\n' || line.size() >= LongestLine) {
            say(line);
            line.clear();
        }
    }
}

void
Console::say(const std::string &line)
{
    std::fprintf(file, "%s\n", printable(line).c_str());
    std::fflush(file);
}

} // namespace gemflash::firmware
