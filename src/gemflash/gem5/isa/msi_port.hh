#pragma once

#include <functional>

#include "dev/x86/intdev.hh"

namespace gem5
{

class System;

namespace flash
{

/**
 * Delivers message interrupts. On Arm, one is a write to a doorbell register.
 * gem5's x86 has no decoder at 0xFEE00000, so the port does the decoding and
 * writes to the local APICs as the I/O APIC does.
 */
class MsiPort : public X86ISA::IntRequestPort<SimObject>
{
  public:
    /** A `doorbell` of 0 stands for x86. */
    MsiPort(SimObject &owner, System &system, Addr doorbell);

    /**
     * Calls `sent` before each packet goes and `arrived` after it. False if
     * the message names no processor.
     */
    bool send(uint64_t address, uint32_t data,
              const std::function<void()> &sent,
              const std::function<void()> &arrived);

  private:
    /** The packets for the local APICs that a message names. */
    std::vector<PacketPtr> forApics(uint64_t address, uint32_t data) const;

    System &system;
    Addr doorbell;
};

} // namespace flash
} // namespace gem5
