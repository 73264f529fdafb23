#include "gemflash/gem5/parts/dram.hh"

#include "gemflash/gem5/parts/controller.hh"
#include "sim/system.hh"

namespace gem5
{

FlashDram::FlashDram(const Params &p)
    : SimObject(p), port(*this), requestor(p.system->getRequestorId(this)),
      sendEvent([this] { sendAll(); }, name()), line(p.system->cacheLineSize())
{
    fatal_if(p.range.interleaved() || p.range.size() == 0 ||
                 (p.range.start() | p.range.size()) % line.size() != 0,
             "%s: cannot use the range %s; give whole cache lines, with no "
             "interleaving",
             name(), p.range.to_string());
    fatal_if(p.max_outstanding == 0, "%s: set max_outstanding to at least 1",
             name());
    p.controller->useMemory(*this);
    p.controller->timeline().join(*this);
}

Port &
FlashDram::getPort(const std::string &name, PortID index)
{
    return name == "port" ? port : SimObject::getPort(name, index);
}

void
FlashDram::init()
{
    fatal_if(!port.isConnected(),
             "%s is not connected; connect it to a memory", port.name());
}

gemflash::Time
FlashDram::access(gemflash::Time, const gemflash::MemoryAccess &wanted)
{
    Access &taken = accesses.take();
    static_cast<gemflash::MemoryAccess &>(taken) = wanted;
    unsent.push_back(&taken);
    wake();
    return gemflash::Never;
}

/**
 * Schedules the sending of packets. Sending at once could bring an answer into
 * the model while it is still running.
 */
void
FlashDram::wake()
{
    if (!sendEvent.scheduled() && !unsent.empty()) {
        schedule(sendEvent, curTick());
    }
}

PacketPtr
FlashDram::nextPacket()
{
    Access &next = *unsent.front();
    const AddrRange &range = params().range;
    const uint64_t bytes =
        std::min(next.bytes, line.size() - next.address % line.size());
    const auto request = std::make_shared<Request>(
        range.start() + next.address % range.size(), bytes, 0, requestor);
    PacketPtr packet = next.write ? Packet::createWrite(request)
                                  : Packet::createRead(request);
    packet->dataStatic(line.data());
    packet->pushSenderState(new Owner(next));
    next.address += bytes;
    next.bytes -= bytes;
    ++next.unanswered;
    ++outstanding;
    if (next.bytes == 0) {
        unsent.pop_front();
    }
    return packet;
}

void
FlashDram::sendAll()
{
    while (!refused && !unsent.empty() &&
           outstanding < params().max_outstanding) {
        PacketPtr packet = nextPacket();
        if (!params().system->isTimingMode()) {
            const Tick done = curTick() + port.sendAtomic(packet);
            schedule(new EventFunctionWrapper(
                         [this, packet] { answered(packet); }, name(), true),
                     done);
        } else if (!port.sendTimingReq(packet)) {
            refused = packet;
        }
    }
}

void
FlashDram::answered(PacketPtr packet)
{
    const std::unique_ptr<Packet::SenderState> state(packet->popSenderState());
    Access &whole = static_cast<Owner &>(*state).access;
    delete packet;
    --outstanding;
    if (--whole.unanswered == 0 && whole.bytes == 0) {
        const gemflash::MemoryAccess ended = whole;
        accesses.give(whole);
        if (ended.client) {
            params().controller->timeline().enter(
                *this, [&](gemflash::EventQueue &) {
                    ended.client->accessed(ended.token);
                });
        }
    }
    params().controller->timeline().checkDrain();
    wake();
}

bool
FlashDram::MemoryPort::recvTimingResp(PacketPtr packet)
{
    owner.answered(packet);
    return true;
}

void
FlashDram::MemoryPort::recvReqRetry()
{
    if (sendTimingReq(owner.refused)) {
        owner.refused = nullptr;
        owner.wake();
    }
}

} // namespace gem5
