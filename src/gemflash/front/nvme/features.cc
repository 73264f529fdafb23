#include "gemflash/front/nvme/features.hh"

#include <utility>

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

const std::array<Features::Rule, 10> Features::Rules{{
    {Arbitration, 7, 0xFFFFFF07, 0},
    {PowerManagement, 0, 0xE0, 0x1F},
    {TemperatureThreshold, Health::WarningTemperature, 0xFFFF, 0},
    {ErrorRecovery, 0, 0, 0x10000},
    {WriteCache, 1, 1, 0},
    {QueueCount, 0, 0, 0},
    {Coalescing, 0, 0xFFFF, 0},
    {VectorConfiguration, 0, 0, 0},
    {WriteAtomicity, 0, 1, 0},
    {EventConfiguration, 0, 0x1FF, 0},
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
    uncoalesced.reset();
    if (std::exchange(hostMemory, {})[0] > 0) {
        parts.medium.grantHostMemory(0);
    }
}

bool
Features::namesHostMemory(const Command &command) const
{
    return bits(command.cdw10, 7, 0) == HostMemoryBuffer &&
           parts.medium.drive().hostMemoryWanted() > 0;
}

Status
Features::setHostMemory(const Command &command)
{
    const bool enables = bit(command.cdw11, 0);
    if (bit(command.cdw10, 31)) {
        return Status::FeatureNotSaveable;
    }
    if (enables && hostMemory[0] > 0) {
        return Status::SequenceError;
    }
    if (enables && (command.cdw12 == 0 || command.cdw15 == 0)) {
        return Status::InvalidField;
    }
    hostMemory = {};
    if (enables) {
        // The list lies on a boundary of 16 bytes.
        hostMemory = {command.cdw12, command.cdw13 & ~0xFU, command.cdw14,
                      command.cdw15};
    }
    parts.medium.grantHostMemory(uint64_t(hostMemory[0]) * PageBytes);
    return Status::Success;
}

Status
Features::checkGet(Job &job) const
{
    job.bytes = namesHostMemory(job.command) ? PageBytes : 0;
    return Status::Success;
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
    if (namesHostMemory(job.command) && bits(job.command.cdw10, 10, 8) == 0) {
        job.result = hostMemory[0] > 0;
        for (uint32_t i = 0; i < hostMemory.size(); ++i) {
            put(job.data, {{4 * i, 4, hostMemory[i]}});
        }
        return Status::Success;
    }
    const Rule *rule = ruleFor(job.command);
    const uint32_t selector = job.command.cdw11;
    // Identify does not offer the Select field (ONCS), and only Set Features
    // may name all temperature sensors at once.
    if (!rule || bits(job.command.cdw10, 10, 8) != 0 ||
        (rule->id == TemperatureThreshold && bits(selector, 19, 16) != 0)) {
        return Status::InvalidField;
    }
    const uint32_t vector = bits(selector, 15, 0);
    job.result = rule->id == VectorConfiguration
                     ? uint32_t(uncoalesced[vector]) << 16 | vector
                     : valueFor(job.command);
    return Status::Success;
}

Status
Features::set(Job &job)
{
    if (namesHostMemory(job.command)) {
        return setHostMemory(job.command);
    }
    const Rule *rule = ruleFor(job.command);
    const uint32_t wanted = job.command.cdw11;
    if (!rule || (wanted & rule->invalid) != 0) {
        return Status::InvalidField;
    }
    if (bit(job.command.cdw10, 31)) {
        return Status::FeatureNotSaveable;
    }
    if (rule->id == QueueCount) {
        return setQueueCount(job);
    }
    if (rule->id == VectorConfiguration) {
        return setVector(wanted);
    }
    // The drive's read retries cannot be given a time limit.
    if (rule->id == ErrorRecovery && bits(wanted, 15, 0) != 0) {
        return Status::FeatureNotChangeable;
    }
    valueFor(job.command) = wanted & rule->changeable;
    if (rule->id == WriteCache && !writeCacheEnabled()) {
        parts.medium.flush(&job);
    }
    parts.health.reviewWarnings();
    return Status::Success;
}

Status
Features::setQueueCount(Job &job) const
{
    const uint32_t wanted = job.command.cdw11;
    if (bits(wanted, 15, 0) == 0xFFFF || bits(wanted, 31, 16) == 0xFFFF) {
        return Status::InvalidField;
    }
    if (parts.queues.anyForIo()) {
        return Status::SequenceError;
    }
    job.result = values[QueueCount];
    return Status::Success;
}

Status
Features::setVector(uint32_t wanted)
{
    const uint16_t vector = bits(wanted, 15, 0);
    if (!parts.queues.usesVector(vector)) {
        return Status::InvalidField;
    }
    uncoalesced[vector] = bit(wanted, 16);
    return Status::Success;
}

ArbitrationRules
Features::arbitration(bool weighted) const
{
    const uint32_t value = values[Arbitration];
    const uint32_t exponent = bits(value, 2, 0);
    return {weighted,
            exponent == 7 ? ~0U : 1U << exponent,
            {0, bits(value, 31, 24) + 1, bits(value, 23, 16) + 1,
             bits(value, 15, 8) + 1}};
}

Features::Aggregation
Features::aggregation(uint16_t vector) const
{
    const uint32_t value = uncoalesced[vector] ? 0 : values[Coalescing];
    return {bits(value, 7, 0) + 1, 100 * Microsecond * bits(value, 15, 8)};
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
    return bits(values[EventConfiguration], 7, 0);
}

} // namespace gemflash::nvme
