#include "gemflash/workload/fields.hh"

#include <algorithm>
#include <charconv>

namespace gemflash
{
namespace
{

/** 10^30 times any unit still fits 128 bits. */
constexpr int MostDigits = 30;

bool
isBlank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

bool
isDigit(char letter)
{
    return letter >= '0' && letter <= '9';
}

char
lowered(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
}

/** The usual case, which needs no wide arithmetic. */
bool
readDigits(std::string_view text, uint64_t &into)
{
    uint64_t value = 0;
    for (const char letter : text) {
        if (!isDigit(letter)) {
            return false;
        }
        value = value * 10 + uint64_t(letter - '0');
    }
    into = value;
    return !text.empty() && text.size() < 20;
}

Wide
tenTo(int exponent)
{
    static constexpr auto Powers = [] {
        std::array<Wide, MostDigits + 1> powers{1};
        for (size_t index = 1; index < powers.size(); ++index) {
            powers[index] = powers[index - 1] * 10;
        }
        return powers;
    }();
    return Powers[size_t(exponent)];
}

/** digits times 10^exponent. */
struct Decimal
{
    Wide digits = 0;
    int exponent = 0;
};

std::optional<Decimal>
readDecimal(std::string_view text, bool decimalComma)
{
    constexpr int MostExponent = 400;
    Decimal number;
    bool any = false;
    bool fraction = false;
    size_t at = !text.empty() && text[0] == '+';
    for (; at < text.size() && lowered(text[at]) != 'e'; ++at) {
        const char letter = text[at];
        if (isDigit(letter)) {
            any = true;
            if (number.digits < tenTo(MostDigits - 1)) {
                number.digits = number.digits * 10 + unsigned(letter - '0');
                number.exponent -= fraction;
            } else if (!fraction) {
                return {};
            }
        } else if (!fraction &&
                   (letter == '.' || (letter == ',' && decimalComma))) {
            fraction = true;
        } else {
            return {};
        }
    }
    if (at++ < text.size()) {
        const bool negative = text.substr(at, 1) == "-";
        at += negative || text.substr(at, 1) == "+";
        uint64_t power = 0;
        if (!readDigits(text.substr(at), power) || power > MostExponent) {
            return {};
        }
        number.exponent += negative ? -int(power) : int(power);
    }
    return any ? std::optional(number) : std::nullopt;
}

/** RWBS: an optional F, the operation, an optional F, then hints. */
std::optional<Operation>
readLetters(std::string_view text)
{
    const auto take = [&text](std::string_view letters) {
        const bool found = !text.empty() && letters.find(lowered(text[0])) !=
                                                std::string_view::npos;
        text.remove_prefix(found);
        return found;
    };
    Operation operation;
    operation.preflush = take("f");
    if (take("w")) {
        operation.op = Op::Write;
    } else if (take("dt")) {
        operation.op = Op::Trim;
    } else if (!take("r")) {
        if (!operation.preflush) {
            return {};
        }
        // Kernels have written a bare flush as F, FF and FN.
        take("fn");
        operation = {Op::Flush};
    }
    operation.fua = take("f");
    for (const char *hint : {"e", "a", "b", "s", "m"}) {
        take(hint);
    }
    return text.empty() ? std::optional(operation) : std::nullopt;
}

} // namespace

void
splitFields(std::string_view line, char separator, Fields &into)
{
    into.clear();
    const char *at = line.data();
    const char *const end = at + line.size();
    const bool spaced = separator == ' ';
    while (true) {
        while (at != end && isBlank(*at) && (spaced || *at != separator)) {
            ++at;
        }
        if (spaced && at == end) {
            return;
        }
        const char *first = at;
        if (at != end && (*at == '"' || *at == '\'')) {
            const char *closing = std::find(at + 1, end, *at);
            at = closing == end ? at : closing;
        }
        if (spaced) {
            at = std::find_if(at, end, [](char c) { return isBlank(c); });
        } else {
            at = std::find(at, end, separator);
        }
        const char *last = at;
        while (last != first && isBlank(last[-1])) {
            --last;
        }
        if (last - first > 1 && (*first == '"' || *first == '\'') &&
            last[-1] == *first) {
            ++first;
            --last;
        }
        into.emplace_back(first, last - first);
        if (at++ == end) {
            return;
        }
    }
}

bool
sameWord(std::string_view text, std::string_view lower)
{
    return std::equal(text.begin(), text.end(), lower.begin(), lower.end(),
                      [](char one, char two) { return lowered(one) == two; });
}

bool
readWhole(std::string_view text, uint64_t &into)
{
    if (readDigits(text, into)) {
        return true;
    }
    if (sameWord(text.substr(0, 2), "0x")) {
        const char *end = text.data() + text.size();
        const auto read = std::from_chars(text.data() + 2, end, into, 16);
        return read.ec == std::errc() && read.ptr == end;
    }
    const std::optional<Decimal> number = readDecimal(text, false);
    if (!number || number->exponent > 0 || number->exponent < -MostDigits) {
        return false;
    }
    const Wide step = tenTo(-number->exponent);
    into = uint64_t(number->digits / step);
    return Wide(into) * step == number->digits;
}

bool
readScaled(std::string_view text, int exponent, bool decimalComma, Wide &into)
{
    if (uint64_t whole = 0; readDigits(text, whole)) {
        into = whole * tenTo(exponent);
        return true;
    }
    const std::optional<Decimal> number = readDecimal(text, decimalComma);
    if (!number) {
        return false;
    }
    exponent += number->exponent;
    if (exponent >= 0) {
        if (exponent > MostDigits ||
            number->digits > tenTo(MostDigits - exponent)) {
            return false;
        }
        into = number->digits * tenTo(exponent);
    } else {
        const Wide step = tenTo(std::min(-exponent, MostDigits));
        into = -exponent > MostDigits ? 0 : (number->digits + step / 2) / step;
    }
    return true;
}

std::optional<Operation>
readOperation(std::string_view text)
{
    static constexpr std::pair<std::string_view, Op> Words[] = {
        {"read", Op::Read},      {"write", Op::Write},
        {"trim", Op::Trim},      {"discard", Op::Trim},
        {"unmap", Op::Trim},     {"flush", Op::Flush},
        {"sync", Op::Flush},     {"fsync", Op::Flush},
        {"datasync", Op::Flush}, {"diskread", Op::Read},
        {"diskwrite", Op::Write}};
    for (const auto &[word, op] : Words) {
        if (sameWord(text, word)) {
            return Operation{op};
        }
    }
    return readLetters(text);
}

} // namespace gemflash
