#include "gemflash/nand/die_stats.hh"

namespace gemflash
{

DieStats::DieStats(const DieSettings &settings)
{
    const auto joules = [vcc = settings.vcc](double amperes, Time time) {
        return vcc * amperes * double(time) / Second;
    };
    const auto stage = [&](const char *name, double amperes,
                           const Counter &time) {
        derive(name, StatUnit::Joule, "Energy of the stage",
               [joules, amperes, &time] {
                   return joules(amperes, time.value());
               });
    };
    stage("energy.cle", settings.i_bus, cle);
    stage("energy.ale", settings.i_bus, ale);
    stage("energy.tir", settings.i_bus, tir);
    stage("energy.tor", settings.i_bus, tor);
    stage("energy.tin", settings.i_prog, planeTin);
    stage("energy.ton", settings.i_read, planeTon);
    stage("energy.ber", settings.i_erase, planeBer);
    derive("energy.idle", StatUnit::Joule, "Energy while the array is idle",
           [this, joules, amperes = settings.i_idle] {
               return joules(amperes, idleTime());
           });
    derive("time.idle", Ps, "The array idle",
           [this] { return double(idleTime()); });
}

Time
DieStats::idleTime() const
{
    // An operation is counted whole as it starts, so `busy` can exceed this.
    const Time elapsed = clock ? clock->now() - since : 0;
    return elapsed - std::min(elapsed, busy.value());
}

} // namespace gemflash
