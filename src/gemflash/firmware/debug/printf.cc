#include "gemflash/firmware/debug/printf.hh"

#include <cstring>

#include "gemflash/firmware/debug/console.hh"
#include "gemflash/firmware/fault.hh"

namespace gemflash::firmware
{
namespace
{

constexpr size_t LongestText = 4096;

std::string
textAt(CoreMemory &memory, uint32_t address)
{
    std::string text;
    while (text.size() < LongestText) {
        const uint8_t letter =
            *memory.require(address++, 1, false, "a text for printf");
        if (letter == 0) {
            break;
        }
        text += char(letter);
    }
    return text;
}

/** Takes the next argument. One of 64 bits is aligned to 8 bytes. */
uint64_t
takeArgument(CoreMemory &memory, uint32_t &arguments, uint32_t bytes)
{
    arguments = (arguments + bytes - 1) / bytes * bytes;
    uint64_t value = 0;
    std::memcpy(&value,
                memory.require(arguments, bytes, false, "printf's arguments"),
                bytes);
    arguments += bytes;
    return value;
}

/** `flags` is what lies between the % and the letter, but for any l or z. */
std::string
converted(CoreMemory &memory, const std::string &flags, char letter,
          uint64_t value, bool wide)
{
    const std::string start = "%" + flags;
    switch (letter) {
        case 'd':
        case 'i':
            return format((start + "ld").c_str(),
                          wide ? int64_t(value) : int64_t(int32_t(value)));
        case 'c':
            return format((start + "c").c_str(), int(value));
        case 's':
            return format((start + "s").c_str(),
                          textAt(memory, value).c_str());
        case 'p':
            return format("0x%08lx", value);
        default:
            return format((start + "l" + letter).c_str(), value);
    }
}

} // namespace

std::string
formatFor(CoreMemory &memory, uint32_t pattern, uint32_t arguments)
{
    const std::string given = textAt(memory, pattern);
    std::string text;
    for (const char *at = given.c_str(); *at; ++at) {
        if (*at != '%' || *++at == '%') {
            text += *at;
            continue;
        }
        const size_t flags = std::strspn(at, "-+ #0");
        const size_t width = std::strspn(at + flags, "0123456789");
        const char *length = at + flags + width;
        const char *letter = length + std::strspn(length, "lz");
        if (width > 3 || !*letter || !std::strchr("diuxXocsp", *letter)) {
            throw Fault(format("bad format: printf has no %%%s",
                               printable({at, letter + !!*letter}).c_str()));
        }
        const bool wide = letter - length == 2;
        text += converted(memory, {at, length}, *letter,
                          takeArgument(memory, arguments, wide ? 8 : 4), wide);
        at = letter;
    }
    return text;
}

} // namespace gemflash::firmware
