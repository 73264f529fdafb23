#include "gemflash/gem5/isa/msi_port.hh"

#include "sim/system.hh"

// Ours, since gem5 writes its config/ headers only if it uses them itself.
#if GEMFLASH_X86
#include "arch/x86/interrupts.hh"
#include "arch/x86/intmessage.hh"
#include "cpu/base.hh"
#endif

namespace gem5::flash
{

MsiPort::MsiPort(SimObject &owner, System &system, Addr doorbell)
    : IntRequestPort(owner.name() + ".msi_port", &owner, &owner, 0),
      system(system), doorbell(doorbell)
{}

bool
MsiPort::send(uint64_t address, uint32_t data,
              const std::function<void()> &sent,
              const std::function<void()> &arrived)
{
    std::vector<PacketPtr> packets;
    if (doorbell == 0) {
        packets = forApics(address, data);
    } else if (address == doorbell) {
        packets = {X86ISA::buildIntPacket(doorbell, htole(data))};
    }
    for (PacketPtr packet : packets) {
        sent();
        sendMessage(packet, system.isTimingMode(), [arrived](PacketPtr done) {
            delete done;
            arrived();
        });
    }
    return !packets.empty();
}

#if GEMFLASH_X86

// The fields are in the Intel SDM, volume 3, "Message Signalled Interrupts".
std::vector<PacketPtr>
MsiPort::forApics(uint64_t address, uint32_t data) const
{
    using namespace X86ISA;
    constexpr unsigned Everyone = 0xFF;
    TriggerIntMessage message = 0;
    message.destination = bits(address, 19, 12);
    message.destMode = bits(address, 2);
    message.vector = bits(data, 7, 0);
    const unsigned mode = bits(data, 10, 8);
    if (bits(address, 63, 20) != 0xFEE ||
        mode > delivery_mode::LowestPriority) {
        return {};
    }
    std::vector<PacketPtr> packets;
    for (ThreadContext *thread : system.threads) {
        // Looked up each time, since a CPU switch moves the controllers.
        auto *apic = dynamic_cast<Interrupts *>(
            thread->getCpuPtr()->getInterruptController(thread->threadId()));
        if (!apic) {
            continue;
        }
        const unsigned id = apic->getInitialApicId();
        const bool named =
            message.destMode
                ? (apic->readReg(APIC_LOGICAL_DESTINATION) >> 24 &
                   message.destination) != 0
                : message.destination == id || message.destination == Everyone;
        if (named &&
            (packets.empty() || mode != delivery_mode::LowestPriority)) {
            packets.push_back(buildIntTriggerPacket(id, message));
        }
    }
    return packets;
}

#else

std::vector<PacketPtr>
MsiPort::forApics(uint64_t, uint32_t) const
{
    return {};
}

#endif

} // namespace gem5::flash
