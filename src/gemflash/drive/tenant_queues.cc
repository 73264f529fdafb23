#include "gemflash/drive/tenant_queues.hh"

namespace gemflash
{

void
TenantQueues::start(const Geometry &geometry, FlashPath &flash,
                    Controller &behind, uint32_t slots)
{
    dies = geometry.dies;
    pageBytes = geometry.pageBytes;
    const DieSettings &die = flash.die(0).settings();
    const auto transfer = double(
        timeAtRate(geometry.unitBytes, flash.all()[0]->settings().rate));
    // A channel is full once a transfer follows each one without a gap.
    readsAtOnce =
        std::min(double(dies) * (die.independent_planes ? geometry.planes : 1),
                 geometry.channels * (1 + double(die.t_read[0]) / transfer));
    programsAtOnce = double(dies) * geometry.planes;
    path = &flash;
    controller = &behind;
    mostInside = slots;
    if (holds) {
        flash.countLoads();
    }
}

void
TenantQueues::add(const Request &request, Time now)
{
    const BlockCommand &command = request.command;
    const bool reads = command.op == Op::Read && command.sectors > 0;
    entries.resize(std::max(entries.size(), size_t(request.id) + 1));
    entries[request.id] = {
        {request.id, command.issuer.tenant, command.op,
         command.sectors * SectorBytes, now,
         reads ? controller->dieOf(command.first) : NoIndex},
        true};
    ++held;
    policy.ask<&TenantScheduler::arrived>(entries[request.id].arrival);
}

Request *
TenantQueues::take(Time now)
{
    if (held == 0 || inside == mostInside) {
        return nullptr;
    }
    const DriveQueues &drive = *this;
    const uint32_t id = policy.ask<&TenantScheduler::next>(now, drive);
    if (id == TenantScheduler::Wait) {
        if (inside == 0) {
            policy.refuse(format("to keep %u requests waiting while the drive "
                                 "has none, so they would wait for ever",
                                 held));
        }
        return nullptr;
    }
    if (id >= entries.size() || !entries[id].waits) {
        policy.refuse(format("request %u, which is not waiting", id));
    }
    entries[id].waits = false;
    --held;
    ++inside;
    return &controller->requests[id];
}

void
TenantQueues::completed(const Request &request, Time now)
{
    --inside;
    policy.ask<&TenantScheduler::completed>(entries[request.id].arrival, now);
}

uint32_t
TenantQueues::load(uint32_t die) const
{
    if (die >= dies) {
        policy.refuse(format("to look at die %u, of %u", die, dies));
    }
    return path->load(die);
}

} // namespace gemflash
