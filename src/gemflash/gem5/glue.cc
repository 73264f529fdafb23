#include "gemflash/gem5/glue.hh"

namespace gem5::flash
{
namespace
{

/** Raise it when a section's entries change, and keep the old ones loading. */
constexpr unsigned SectionVersion = 1;

const statistics::units::Base *
unitOf(gemflash::StatUnit unit)
{
    using gemflash::StatUnit;
    switch (unit) {
        case StatUnit::Count:
            return statistics::units::Count::get();
        case StatUnit::Byte:
            return statistics::units::Byte::get();
        case StatUnit::Picosecond:
            return statistics::units::Tick::get();
        case StatUnit::Joule:
            return statistics::units::Joule::get();
        case StatUnit::Ratio:
            return statistics::units::Ratio::get();
    }
    return statistics::units::Unspecified::get();
}

} // namespace

gemflash::SettingTexts
policyOptions(std::vector<std::string> options,
              const std::vector<std::string> &ofExtensions)
{
    options.insert(options.end(), ofExtensions.begin(), ofExtensions.end());
    gemflash::SettingTexts texts;
    for (const std::string &option : options) {
        // The Python class has checked the form and the key.
        const size_t equals = option.find('=');
        texts[option.substr(0, equals)] = option.substr(equals + 1);
    }
    return texts;
}

void
saveVersion(CheckpointOut &cp)
{
    paramOut(cp, "gemflash_version", SectionVersion);
}

void
checkVersion(const Named &owner, CheckpointIn &cp)
{
    unsigned version = 0;
    paramIn(cp, "gemflash_version", version);
    fatal_if(version != SectionVersion,
             "%s: bad input: the checkpoint has version %d, but this gemflash "
             "reads only %d; upgrade gemflash",
             owner.name(), version, SectionVersion);
}

void
DebugLog::write(const std::string &line)
{
    trace::getDebugLogger()->dprintf_flag(curTick(), owner, flag.name(),
                                          "%s\n", line);
}

void
StatMirror::declare(statistics::Group &group,
                    const gemflash::Readings &readings)
{
    for (const gemflash::Reading &reading : readings) {
        scalars.push_back(std::make_unique<statistics::Scalar>(
            &group, reading.name.c_str(), unitOf(reading.unit),
            reading.meaning));
        if (reading.unit == gemflash::StatUnit::Joule) {
            // Six decimals would round a page's energy away.
            scalars.back()->precision(12);
        }
    }
}

void
StatMirror::update(const gemflash::Readings &readings)
{
    GEMFLASH_CHECK(readings.size() == scalars.size());
    for (size_t index = 0; index < scalars.size(); ++index) {
        *scalars[index] = readings[index].value;
    }
}

NamedValues
namedValues(const gemflash::Readings &readings)
{
    NamedValues values;
    for (const gemflash::Reading &reading : readings) {
        values.emplace_back(reading.name, reading.value);
    }
    return values;
}

} // namespace gem5::flash
