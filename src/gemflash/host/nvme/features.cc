#include "gemflash/host/nvme/features.hh"

#include "gemflash/host/nvme/subsystem.hh"

namespace gemflash::nvme
{

const std::array<Features::Rule, 10> Features::Rules{{
    {Arbitration, 7, 0xFFFFFF07, 0},
    {PowerManagement, 0, 0xE0, 0x1F},
    {TemperatureThreshold, Health::WarningTemperature, 0xFFFF, 0},
    {ErrorRecovery, 0, 0, 0x1FFFF},
    {WriteCache, 1, 1, 0},
    {QueueCount, 0, 0, 0},
    {Coalescing, 0, 0, 0xFFFF},
    {VectorConfiguration, 0, 0, 0},
    {WriteAtomicity, 0, 1, 0},
    {EventConfiguration, 0, 0xFF, 0},
}};

void
Features::reset()
{
    for (const Rule &rule : Rules) {
        values[rule.id] = rule.initial;
    }
    // The host is given every queue, however many it asks for.
    values[QueueCount] = (parts.settings.io_queues - 1) * 0x10001;
    underTemperature = 0;
}

const Features::Rule *
Features::ruleFor(const Command &command) const
{
    const uint32_t id = bits(command.cdw10, 7, 0);
    const uint32_t sensor = bits(command.cdw11, 19, 16);
    if ((id == WriteCache && !parts.medium.drive().hasVolatileCache()) ||
        (id == VectorConfiguration &&
         bits(command.cdw11, 15, 0) >= parts.interrupts.vectors()) ||
        (id == TemperatureThreshold &&
         ((sensor != 0 && sensor != 0xF) || bit(command.cdw11, 21)))) {
        return nullptr;
    }
    for (const Rule &rule : Rules) {
        if (rule.id == id) {
            return &rule;
        }
    }
    return nullptr;
}

uint32_t &
Features::valueFor(const Command &command)
{
    const uint32_t id = bits(command.cdw10, 7, 0);
    return id == TemperatureThreshold && bit(command.cdw11, 20)
               ? underTemperature
               : values[id];
}

Status
Features::get(Job &job)
{
    const Rule *rule = ruleFor(job.command);
    // ONCS does not offer the Select field.
    if (!rule || bits(job.command.cdw10, 10, 8) != 0) {
        return Status::InvalidField;
    }
    // Every vector has coalescing disabled.
    job.result = rule->id == VectorConfiguration
                     ? 1 << 16 | bits(job.command.cdw11, 15, 0)
                     : valueFor(job.command);
    return Status::Success;
}

Status
Features::set(Job &job)
{
    const Rule *rule = ruleFor(job.command);
    const uint32_t wanted = job.command.cdw11;
    if (!rule) {
        return Status::InvalidField;
    }
    if (bit(job.command.cdw10, 31)) {
        return Status::FeatureNotSaveable;
    }
    if ((wanted & rule->fixed) != 0) {
        return Status::FeatureNotChangeable;
    }
    if (rule->id == QueueCount) {
        if (bits(wanted, 15, 0) == 0xFFFF || bits(wanted, 31, 16) == 0xFFFF) {
            return Status::InvalidField;
        }
        if (parts.queues.anyForIo()) {
            return Status::SequenceError;
        }
        job.result = values[QueueCount];
        return Status::Success;
    }
    valueFor(job.command) = wanted & rule->changeable;
    if (rule->id == WriteCache && !writeCacheEnabled()) {
        parts.medium.flush(&job);
    }
    parts.health.reviewWarnings();
    return Status::Success;
}

uint32_t
Features::burst() const
{
    const uint32_t exponent = bits(values[Arbitration], 2, 0);
    return exponent == 7 ? ~0U : 1U << exponent;
}

bool
Features::writeCacheEnabled() const
{
    return bit(values[WriteCache], 0);
}

bool
Features::outsideThresholds(uint16_t kelvin) const
{
    return kelvin >= values[TemperatureThreshold] ||
           kelvin <= underTemperature;
}

uint8_t
Features::enabledWarnings() const
{
    return values[EventConfiguration];
}

} // namespace gemflash::nvme
