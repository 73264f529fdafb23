#include "gemflash/workload/job.hh"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gemflash/core/notation.hh"
#include "gemflash/drive/block_device.hh"

namespace gemflash
{
namespace
{

/** How far percentages may sum from 100, so that 33.3 three times passes. */
constexpr double PercentSlack = 0.11;

/** As in fio, the last value given also serves the directions after it. */
std::string
forDirection(const char *key, const std::string &text, size_t direction)
{
    const std::vector<std::string> parts = partsOf(text, ',');
    if (parts.size() > 3) {
        refuseSetting(key, "'" + text +
                               "' has too many values; give at most three, "
                               "for reads, writes and trims");
    }
    return parts[std::min(direction, parts.size() - 1)];
}

uint64_t
requestSectors(const char *key, const std::string &text)
{
    const uint64_t bytes = fioAmount(key, text);
    if (bytes == 0 || bytes % SectorBytes ||
        bytes / SectorBytes > MaxTransferSectors) {
        refuseSetting(key, text + " will not do; use a multiple of 512 "
                                  "bytes, from 512 to 1g");
    }
    return bytes / SectorBytes;
}

double
percent(const char *key, const std::string &text)
{
    return setting::real({text, key, "0..100"});
}

JobShape::Extent
extent(const char *key, const std::string &text)
{
    if (!text.empty() && text.back() == '%') {
        return {0, percent(key, text.substr(0, text.size() - 1)) / 100};
    }
    if (!text.empty() && (text.back() == 'z' || text.back() == 'Z')) {
        return {
            0, 0,
            setting::count({text.substr(0, text.size() - 1), key, "0..1e9"})};
    }
    return {fioAmount(key, text), 0};
}

/** Refuses keys that would do nothing, for lack of the one that they need. */
void
checkCompanions(const JobConfig &job)
{
    const auto inZones = [](const std::string &text) {
        return !text.empty() && (text.back() == 'z' || text.back() == 'Z');
    };
    const std::pair<const char *, bool> ofZones[] = {
        {"offset", inZones(job.offset)},
        {"offset_increment", inZones(job.offset_increment)},
        {"size", inZones(job.size)},
        {"io_size", inZones(job.io_size)},
        {"zonesize", !job.zonesize.empty()},
        {"zonecapacity", !job.zonecapacity.empty()},
        {"max_open_zones", job.max_open_zones > 0},
        {"job_max_open_zones", job.job_max_open_zones > 0},
        {"read_beyond_wp", job.read_beyond_wp},
        {"zone_reset_threshold", job.zone_reset_threshold > 0},
        {"zone_reset_frequency", job.zone_reset_frequency > 0},
        {"zone_append", job.zone_append}};
    for (const auto &[key, isSet] : ofZones) {
        if (isSet && job.zonemode != "zbd") {
            refuseSetting(key, "this needs zones; add zonemode=zbd");
        }
    }
    if (!job.fdp && !(job.fdp_pli + job.plids).empty()) {
        refuseSetting(job.plids.empty() ? "fdp_pli" : "plids",
                      "this needs placement; add fdp=1");
    }
}

/**
 * Turns percentages into cumulative shares. Entries left blank (-1) share what
 * remains equally.
 */
template <class Value>
void
accumulate(const char *key, std::vector<Weighted<Value>> &table)
{
    double given = 0;
    double blanks = 0;
    for (const auto &entry : table) {
        (entry.upTo < 0 ? blanks : given) += std::abs(entry.upTo);
    }
    if (given > 100 + PercentSlack ||
        (blanks == 0 && given < 100 - PercentSlack)) {
        refuseSetting(key, format("the percentages add up to %g; make them "
                                  "add up to 100",
                                  given));
    }
    double sum = 0;
    for (auto &entry : table) {
        sum += entry.upTo < 0 ? (100 - given) / blanks : entry.upTo;
        entry.upTo = sum / (blanks == 0 ? given : 100);
    }
}

std::vector<Weighted<uint64_t>>
sizeMix(const std::string &text)
{
    std::vector<Weighted<uint64_t>> sizes;
    for (const std::string &entry : partsOf(text, ':')) {
        const size_t slash = std::min(entry.find('/'), entry.size());
        sizes.push_back({requestSectors("bssplit", entry.substr(0, slash)),
                         slash + 1 >= entry.size()
                             ? -1
                             : percent("bssplit", entry.substr(slash + 1))});
    }
    accumulate("bssplit", sizes);
    return sizes;
}

JobShape::Direction
directionOf(const JobConfig &config, size_t index)
{
    JobShape::Direction direction;
    const std::string mix = forDirection("bssplit", config.bssplit, index);
    const std::string size = forDirection("bs", config.bs, index);
    direction.sizes = {{requestSectors("bs", size.empty() ? "4k" : size), 1}};
    if (!mix.empty()) {
        direction.sizes = sizeMix(mix);
    }
    direction.least = MaxTransferSectors;
    for (const auto &entry : direction.sizes) {
        direction.least = std::min(direction.least, entry.value);
        direction.largest = std::max(direction.largest, entry.value);
    }
    direction.alignment = direction.least;
    const std::string alignment =
        forDirection("blockalign", config.blockalign, index);
    if (!alignment.empty()) {
        direction.alignment = requestSectors("blockalign", alignment);
    }
    const auto limit = [index](const char *key, const std::string &text) {
        const std::string value = forDirection(key, text, index);
        return value.empty() ? 0 : fioAmount(key, value);
    };
    direction.requestsPerSecond = limit("rate_iops", config.rate_iops);
    direction.bytesPerSecond = limit("rate", config.rate);
    return direction;
}

/** `parts` are the word "zoned" and then each ACCESSES/SPACE. */
std::vector<Weighted<Locality::Zone>>
zonesOf(const char *key, const std::vector<std::string> &parts)
{
    // Until the end, a zone's `to` is its space in percent, or -1 if blank.
    std::vector<Weighted<Locality::Zone>> zones;
    double given = 0;
    double blanks = 0;
    for (size_t index = 1; index < parts.size(); ++index) {
        const std::vector<std::string> pair = partsOf(parts[index], '/');
        if (pair.size() != 2) {
            refuseSetting(key, "cannot read the zone '" + parts[index] +
                                   "'; write ACCESSES/SPACE, such as 80/20");
        }
        const double space = pair[1].empty() ? -1 : percent(key, pair[1]);
        (space < 0 ? blanks : given) += std::abs(space);
        zones.push_back(
            {{0, space}, pair[0].empty() ? -1 : percent(key, pair[0])});
    }
    if (given > 100 + PercentSlack) {
        refuseSetting(key, format("the zones cover %g%% of the region; make "
                                  "that 100 or less",
                                  given));
    }
    double from = 0;
    for (auto &[zone, upTo] : zones) {
        const double to =
            from +
            (zone.to < 0 ? std::floor((100 - given) / blanks) : zone.to);
        zone = {std::exchange(from, to) / 100, std::min(to / 100, 1.0)};
    }
    accumulate(key, zones);
    return zones;
}

Locality
localityOf(const std::string &text)
{
    const char *key = "random_distribution";
    const std::vector<std::string> parts = partsOf(text, ':');
    if (text == "random") {
        return {};
    }
    if (parts.size() == 2 && parts[0] == "zipf") {
        return {Locality::Kind::Zipf,
                setting::real({parts[1], key, "0.001..20"}),
                {}};
    }
    if (parts.size() == 2 && parts[0] == "pareto") {
        return {Locality::Kind::Pareto,
                setting::real({parts[1], key, "0.001..0.999"}),
                {}};
    }
    if (parts.size() < 2 || parts[0] != "zoned") {
        refuseSetting(key, "'" + text +
                               "' is not supported; use random, zipf:1.2, "
                               "pareto:0.2 or zoned:80/20:20/80");
    }
    return {Locality::Kind::Zoned, 0, zonesOf(key, parts)};
}

} // namespace

std::array<uint64_t, 3>
placementOf(const std::string &text)
{
    const std::vector<std::string> parts = partsOf(text, ',');
    std::array<uint64_t, 3> places{};
    for (size_t at = 0; !text.empty() && at < places.size(); ++at) {
        places[at] = parts.size() == 3 ? fioAmount("files_at", parts[at]) : 1;
        if (places[at] % SectorBytes) {
            refuseSetting("files_at", "give three multiples of 512 bytes, as "
                                      "START,COPY,FILE");
        }
    }
    return places;
}

std::vector<std::string>
laterKeys(const JobConfig &config, bool set)
{
    std::vector<std::string> keys;
    bool later = false;
    const auto consider = [&](const std::string &key, const char *fallback) {
        later |= key == "fio_rules";
        const auto given = config.texts().find(key);
        if ((later || key == "scatter") &&
            set ==
                (given != config.texts().end() && given->second != fallback)) {
            keys.push_back(key);
        }
    };
#pragma push_macro("GEMFLASH_SETTING")
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING(kind, field, key, fallback, range, meaning)          \
    consider(key, fallback);
#include "gemflash/workload/job.def"
#pragma pop_macro("GEMFLASH_SETTING")
    return keys;
}

bool
followsFio(const JobConfig &config)
{
    return laterKeys(config, true).size() > size_t(config.scatter) ||
           config.rw.find("trimwrite") != std::string::npos;
}

uint64_t
fioAmount(const char *key, const std::string &text)
{
    const std::optional<double> number = readFioAmount(text);
    if (!number) {
        refuseSetting(key, "cannot read '" + text +
                               "'; write an amount such as 512, 4k or 10g");
    }
    if (*number != std::floor(*number)) {
        refuseSetting(key, text + " is not a whole number; round it");
    }
    return uint64_t(*number);
}

std::vector<std::string>
partsOf(const std::string &text, char separator)
{
    std::vector<std::string> parts(1);
    for (const char letter : text) {
        if (letter == separator) {
            parts.emplace_back();
        } else if (letter != ' ') {
            parts.back() += letter;
        }
    }
    return parts;
}

std::string
driveEnd(uint64_t capacitySectors)
{
    return format(
        "the drive's end at %.6g GiB; lower it or use a larger drive",
        double(capacitySectors) * SectorBytes * 0x1p-30);
}

double
JobShape::Direction::meanSectors() const
{
    double mean = 0;
    double below = 0;
    for (const auto &[sectors, upTo] : sizes) {
        mean += double(sectors) * (upTo - std::exchange(below, upTo));
    }
    return mean;
}

JobShape::JobShape(const JobConfig &config)
    : random(config.rw.rfind("rand", 0) == 0),
      directions{directionOf(config, 0), directionOf(config, 1),
                 directionOf(config, 2)},
      locality(localityOf(config.random_distribution)),
      offset(extent("offset", config.offset)),
      increment(extent("offset_increment", config.offset_increment))
{
    checkCompanions(config);
    const std::string action = config.rw.substr(random ? 4 : 0);
    if (action == "read") {
        readShare = 1;
    } else if (action == "trim") {
        change = Op::Trim;
    } else if (action == "trimwrite") {
        trimsFirst = true;
    } else if (action != "write") {
        readShare = config.rwmixread / 100;
    }
    if (!config.size.empty()) {
        size = extent("size", config.size);
    }
    if (!config.io_size.empty()) {
        ioSize = extent("io_size", config.io_size);
    }
    if (offset.bytes % SectorBytes || increment.bytes % SectorBytes) {
        refuseSetting(offset.bytes % SectorBytes ? "offset"
                                                 : "offset_increment",
                      "it falls inside a sector; use a multiple of 512 bytes");
    }
    if (config.time_based && config.runtime == 0) {
        refuseSetting("time_based", "the job would never end; give a runtime");
    }
}

bool
JobShape::uses(Op op) const
{
    return op == Op::Read ? readShare > 0 : op == change && readShare < 1;
}

bool
JobShape::paced() const
{
    const auto free = [this](Op op) {
        return uses(op) && !directions[size_t(op)].limited();
    };
    return !free(Op::Read) && !free(change);
}

uint64_t
JobShape::largestTransfer() const
{
    const auto largest = [this](Op op) {
        return uses(op) ? directions[size_t(op)].largest : 0;
    };
    return std::max(largest(Op::Read), largest(Op::Write));
}

} // namespace gemflash
