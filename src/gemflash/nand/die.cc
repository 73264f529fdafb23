#include "gemflash/nand/die.hh"

namespace gemflash
{
namespace
{

const DieSettings &
checked(const DieSettings &settings)
{
    settings.check();
    return settings;
}

} // namespace

Die::Die(const DieSettings &given)
    : _settings(checked(given)), control(_settings),
      decoder(_settings, control)
{}

void
Die::start(const EventQueue &clock, uint64_t seed, uint32_t index,
           Contents contents)
{
    stats().clock = &clock;
    stats().since = clock.now();
    cells().start(seed, index, contents);
}

Readings
Die::readings() const
{
    Readings all;
    control.stats().read(all);
    return all;
}

void
Die::resetStats()
{
    stats().reset();
    stats().since = stats().clock ? stats().clock->now() : 0;
}

} // namespace gemflash
