#pragma once

#include <array>
#include <bitset>

#include "gemflash/front/nvme/context.hh"
#include "gemflash/front/nvme/spec.hh"

namespace gemflash::nvme
{

/** MSI-X and the INTx pin, with the PCI capabilities that control them. */
class Interrupts
{
  public:
    /** Offsets in BAR 0. */
    static constexpr uint32_t TableStart = 0x2000;
    static constexpr uint32_t PendingStart = 0x3000;

    using Vectors = std::bitset<MaxQueues>;

    explicit Interrupts(Context &shared);

    uint32_t vectors() const { return table.empty() ? 1 : table.size(); }

    /** New completions are in host memory. */
    void raise(uint16_t vector);
    /**
     * `unread` has the vectors with unread completions. The others' pending
     * interrupts are dropped.
     */
    void keepOnly(const Vectors &unread);

    /** The mask that the INTMS and INTMC registers set and clear. */
    uint32_t pinMask() const { return maskedPin; }
    void setPinMask(uint32_t mask);
    void setPinDisabled(bool disabled);
    bool pinPending() const;
    bool msixEnabled() const;

    /** The table and pending bits, by aligned offset in BAR 0. */
    uint32_t readMsix(uint32_t offset) const;
    /** False if nothing there can be written. */
    bool writeMsix(uint32_t offset, uint32_t value);
    uint8_t readConfig(uint64_t offset) const;
    void writeConfig(uint64_t offset, uint8_t value);

    void visit(Archive &archive)
    {
        archive(config, table);
        visitBits(archive, active);
        visitBits(archive, pending);
        archive(maskedPin, pinDisabled, pinAsserted);
    }

  private:
    enum Word : uint8_t
    {
        AddressLow,
        AddressHigh,
        Data,
        Control
    };

    using Entry = std::array<uint32_t, 4>;

    void sendIfUnmasked(uint32_t vector);
    /** With `again`, posts even if the pin is already asserted. */
    void drivePin(bool again = false);

    Context &context;
    Bytes config;
    std::vector<Entry> table;
    /** Vectors raised for completions that the host has not consumed. */
    Vectors active;
    /** Messages that a mask holds back. */
    Vectors pending;
    uint32_t maskedPin = 0;
    bool pinDisabled = false;
    bool pinAsserted = false;
};

} // namespace gemflash::nvme
