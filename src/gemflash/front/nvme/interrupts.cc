#include "gemflash/front/nvme/interrupts.hh"

#include "gemflash/front/nvme/controller.hh"

namespace gemflash::nvme
{

namespace
{

// Power management comes first so that the list is never empty.
constexpr uint32_t PowerCapability = NvmeController::FirstCapability;
constexpr uint32_t PowerState = PowerCapability + 4;
constexpr uint32_t MsixCapability = 0x50;
/** The upper byte of Message Control. */
constexpr uint32_t MsixFlags = MsixCapability + 3;
constexpr uint8_t MsixEnable = 0x80;
constexpr uint8_t MsixMaskAll = 0x40;

} // namespace

Interrupts::Interrupts(Context &shared) : context(shared), config(256)
{
    put(config, {
                    {PowerCapability, 1, 0x01},  // ID
                    {PowerCapability + 2, 2, 3}, // version 1.2
                    {PowerState, 2, 0x08},       // D0, No_Soft_Reset
                });
    if (context.settings.interrupts == "msix") {
        table.assign(context.settings.io_queues + 1, Entry{0, 0, 0, 1});
        put(config, {
                        {PowerCapability + 1, 1, MsixCapability}, // next
                        {MsixCapability, 1, 0x11},                // ID
                        {MsixCapability + 2, 2, table.size() - 1},
                        {MsixCapability + 4, 4, TableStart},
                        {MsixCapability + 8, 4, PendingStart},
                    });
    }
}

void
Interrupts::raise(uint16_t vector)
{
    active[vector] = true;
    if (msixEnabled()) {
        pending[vector] = true;
        sendIfUnmasked(vector);
    }
    drivePin(true);
}

void
Interrupts::keepOnly(const Vectors &unread)
{
    active &= unread;
    pending &= unread;
    // Post again if completions remain. A host that sees only edges would
    // otherwise never read them.
    drivePin(true);
}

void
Interrupts::setPinMask(uint32_t mask)
{
    maskedPin = mask;
    drivePin();
}

void
Interrupts::setPinDisabled(bool disabled)
{
    pinDisabled = disabled;
    drivePin();
}

bool
Interrupts::pinPending() const
{
    return active.any() && !msixEnabled() && !bit(maskedPin, 0);
}

bool
Interrupts::msixEnabled() const
{
    return (config[MsixFlags] & MsixEnable) != 0;
}

uint32_t
Interrupts::readMsix(uint32_t offset) const
{
    if (offset >= PendingStart) {
        const uint32_t first = (offset - PendingStart) * 8;
        return (pending >> first & Vectors(0xFFFFFFFF)).to_ulong();
    }
    const uint32_t vector = (offset - TableStart) / sizeof(Entry);
    return vector < table.size() ? table[vector][offset / 4 % 4] : 0;
}

bool
Interrupts::writeMsix(uint32_t offset, uint32_t value)
{
    constexpr Entry Writable{~3U, ~0U, ~0U, 1};
    const uint32_t vector = (offset - TableStart) / sizeof(Entry);
    if (vector >= table.size()) {
        return false;
    }
    const uint32_t word = offset / 4 % 4;
    table[vector][word] = value & Writable[word];
    sendIfUnmasked(vector);
    return true;
}

uint8_t
Interrupts::readConfig(uint64_t offset) const
{
    return offset < config.size() ? config[offset] : 0;
}

void
Interrupts::writeConfig(uint64_t offset, uint8_t value)
{
    const uint32_t state = bits(value, 1, 0);
    // PCI discards a write of D1 or D2, which are not offered.
    if (offset == PowerState && (state == 0 || state == 3)) {
        config[offset] = (config[offset] & ~3) | state;
    } else if (offset == MsixFlags && !table.empty()) {
        config[offset] = value & (MsixEnable | MsixMaskAll);
        for (uint32_t vector = 0; vector < table.size(); ++vector) {
            sendIfUnmasked(vector);
        }
        drivePin();
    }
}

void
Interrupts::sendIfUnmasked(uint32_t vector)
{
    const Entry &entry = table[vector];
    if (pending[vector] && config[MsixFlags] == MsixEnable &&
        entry[Control] == 0) {
        pending[vector] = false;
        ++context.stats.interrupts;
        GEMFLASH_LOG(context.log, "MSI-X vector %u", vector);
        context.platform.sendMsi(uint64_t(entry[AddressHigh]) << 32 |
                                     entry[AddressLow],
                                 entry[Data]);
    }
}

void
Interrupts::drivePin(bool again)
{
    const bool was = pinAsserted;
    pinAsserted = pinPending() && !pinDisabled;
    if (pinAsserted && (again || !was)) {
        ++context.stats.interrupts;
        GEMFLASH_LOG(context.log, "INTx");
        context.platform.postIntx();
    } else if (was && !pinAsserted) {
        context.platform.clearIntx();
    }
}

} // namespace gemflash::nvme
