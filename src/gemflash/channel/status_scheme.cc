#include "gemflash/channel/status_scheme.hh"

#include <algorithm>

namespace gemflash
{
namespace
{

struct NamedScheme
{
    const char *name;
    const char *wiring;
    const char *polling;
    const char *sneaking;
};

constexpr NamedScheme Schemes[] = {
    {"ideal", "dedicated", "none", "false"},
    {"dcs", "dedicated", "none", "true"},
    {"wocs", "shared", "transfer", "false"},
    {"pcs", "shared", "transfer", "true"},
    {"ics", "way-interrupt", "interrupt", "true"}};

uint8_t
indexOf(const std::string &name, std::initializer_list<const char *> names)
{
    return std::find(names.begin(), names.end(), name) - names.begin();
}

} // namespace

StatusScheme::StatusScheme(const ChannelSettings &settings)
{
    const NamedScheme &named = *std::find_if(
        std::begin(Schemes), std::end(Schemes),
        [&](const auto &scheme) { return settings.status == scheme.name; });
    const auto chosen = [](const std::string &given, const char *fallback) {
        return given == "auto" ? fallback : given;
    };
    const std::string wires = chosen(settings.wiring, named.wiring);
    const std::string polls = chosen(settings.polling, named.polling);
    wiring = Wiring(indexOf(wires, {"dedicated", "shared", "none",
                                    "way-interrupt", "channel-interrupt"}));
    polling =
        Polling(indexOf(polls, {"none", "idle", "transfer", "interrupt"}));
    sneaking = chosen(settings.sneaking, named.sneaking) == "true";

    const bool interrupts = wiring >= Wiring::WayInterrupt;
    const bool dedicated = wiring == Wiring::Dedicated;
    const bool fits = dedicated    ? polling == Polling::None
                      : interrupts ? polling == Polling::Interrupt
                                   : periodic();
    if (!fits) {
        refuseSetting(
            settings.polling == "auto" ? "channel.wiring" : "channel.polling",
            "wiring '" + wires + "' cannot work with polling '" + polls +
                "'; set channel.polling=" +
                (dedicated    ? "none, as the pin tells all"
                 : interrupts ? "interrupt, as the pin shows no ready level"
                              : "idle or transfer, as no pin tells which die "
                                "is ready"));
    }
}

} // namespace gemflash
