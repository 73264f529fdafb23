#include "gemflash/gem5/nvme/nvme_ssd.hh"

#include <cstring>

#include "base/output.hh"
#include "debug/NvmeSsd.hh"
#include "sim/core.hh"
#include "sim/system.hh"

namespace gem5
{
namespace
{

using gemflash::NvmeController;

/** Memory space, bus master, parity, SERR# and INTx disable. */
constexpr uint16_t WritableCommandBits = 0x0546;
constexpr uint16_t IntxDisable = 1 << 10;
constexpr uint16_t IntxStatus = 1 << 3;
constexpr uint16_t HasCapabilities = 1 << 4;

gemflash::SettingTexts
textsOf(const NvmeSsdParams &p)
{
    gemflash::SettingTexts texts;
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/front/nvme/settings.def"
    return texts;
}

} // namespace

NvmeSsd::NvmeSsd(const Params &p)
    : PciFunction(p),
      nvme(flash::guarded(*this,
                          [&] {
                              return NvmeController(
                                  gemflash::NvmeSettings(textsOf(p)), *this);
                          })),
      drivePort(name() + ".drive_port"),
      msiPort(*this, *p.system, p.msi_doorbell), log(debug::NvmeSsd, name())
{
    nvme.setLog(&log);
    fatal_if(!BARs[0]->isMem() || BARs[0]->size() < NvmeController::BarBytes,
             "%s: BAR0 must be a PciMemBar of %d bytes or more", name(),
             NvmeController::BarBytes);
    fatal_if(p.write_through && p.contents.empty(),
             "%s: write_through needs a file; set contents", name());
    configuration().capabilityPtr = NvmeController::FirstCapability;
    configuration().status = htole(HasCapabilities);
}

Port &
NvmeSsd::getPort(const std::string &port, PortID index)
{
    if (port == "drive_port") {
        return drivePort;
    }
    return port == "msi_port" ? msiPort : PciFunction::getPort(port, index);
}

void
NvmeSsd::init()
{
    PciFunction::init();
    fatal_if(params().interrupts == "msix" && !msiPort.isConnected(),
             "%s is not connected; join it to the I/O bus's cpu_side_ports, "
             "or set interrupts to intx",
             msiPort.name());
    gemflash::BlockDevice *device = &drivePort.part().device();
    if (const std::string &file = params().request_log; !file.empty()) {
        flash::guarded(*this, [&] {
            device = &requestLog.emplace(*device, simout.resolve(file));
        });
        registerExitCallback([this] {
            flash::guarded(*this, [this] { requestLog->close(); });
        });
    }
    timeline().enter(*this, [&](gemflash::EventQueue &events) {
        nvme.start(events, *device, name());
        if (!params().contents.empty()) {
            nvme.useContents(params().contents, params().write_through);
        }
    });
    timeline().join(*this);
}

// Configuration is served here byte by byte, since the base class panics on
// some accesses and drops the upper half of Command.
Tick
NvmeSsd::readConfig(PacketPtr packet)
{
    const Addr first = packet->getAddr() & PCI_CONFIG_SIZE;
    uint8_t *data = packet->getPtr<uint8_t>();
    configuration().status = htole<uint16_t>(
        HasCapabilities | (nvme.intxPending() ? IntxStatus : 0));
    for (Addr at = first; at < first + packet->getSize(); ++at, ++data) {
        if (at < NvmeController::FirstCapability) {
            *data = header()[at];
        } else {
            nvme.readConfig(at, data, 1);
        }
    }
    packet->makeAtomicResponse();
    return configDelay;
}

Tick
NvmeSsd::writeConfig(PacketPtr packet)
{
    const Addr first = packet->getAddr() & PCI_CONFIG_SIZE;
    const uint8_t *data = packet->getConstPtr<uint8_t>();
    if (first >= NvmeController::FirstCapability) {
        enter([&] { nvme.writeConfig(first, data, packet->getSize()); });
    } else {
        for (Addr at = 0; at < packet->getSize(); ++at) {
            writeHeader(first + at, data[at]);
        }
        const uint16_t command =
            letoh(configuration().command) & WritableCommandBits;
        configuration().command = htole(command);
        for (size_t index = 0; index < BARs.size(); ++index) {
            uint32_t &bar = configuration().baseAddr[index];
            bar = htole(BARs[index]->write(upstream(), letoh(bar)));
        }
        pioPort.sendRangeChange();
        enter([&] { nvme.setIntxDisabled(command & IntxDisable); });
    }
    packet->makeAtomicResponse();
    return configDelay;
}

void
NvmeSsd::writeHeader(Addr offset, uint8_t byte)
{
    // gem5's name for this differs between its releases.
    constexpr Addr InterruptLine = 0x3c;
    if (offset == PCI_COMMAND || offset == PCI_COMMAND + 1 ||
        offset == PCI_CACHE_LINE_SIZE || offset == InterruptLine ||
        (offset >= PCI0_BASE_ADDR0 && offset < PCI0_BASE_ADDR5 + 4)) {
        header()[offset] = byte;
    }
}

Tick
NvmeSsd::readDevice(PacketPtr packet)
{
    enter([&] {
        nvme.readBar(packet->getAddr() - BARs[0]->addr(),
                     packet->getPtr<uint8_t>(), packet->getSize());
    });
    packet->makeAtomicResponse();
    return pioDelay;
}

Tick
NvmeSsd::writeDevice(PacketPtr packet)
{
    enter([&] {
        nvme.writeBar(packet->getAddr() - BARs[0]->addr(),
                      packet->getConstPtr<uint8_t>(), packet->getSize());
    });
    packet->makeAtomicResponse();
    return pioDelay;
}

void
NvmeSsd::dmaRead(uint64_t address, uint32_t bytes, uint8_t *into,
                 uint32_t token)
{
    transfer(false, address, bytes, into, token);
}

void
NvmeSsd::dmaWrite(uint64_t address, uint32_t bytes, const uint8_t *from,
                  uint32_t token)
{
    // gem5 takes one pointer type for both directions, and only reads this.
    transfer(true, address, bytes, const_cast<uint8_t *>(from), token);
}

bool
NvmeSsd::isMemory(Addr address, uint32_t bytes) const
{
    const Addr last = address + bytes - 1;
    for (Addr at = address; at < last; at += std::min<Addr>(last - at, 4096)) {
        if (!sys->isMemAddr(at)) {
            return false;
        }
    }
    return last >= address && sys->isMemAddr(last);
}

void
NvmeSsd::transfer(bool write, Addr address, uint32_t bytes, uint8_t *data,
                  uint32_t token)
{
    ++inFlight;
    auto *done = new EventFunctionWrapper(
        [this, token] {
            enter([&] { nvme.dmaDone(token); });
            arrived();
        },
        "nvme.dma", true);
    const Addr target = pciToDma(address);
    const auto command = write ? MemCmd::WriteReq : MemCmd::ReadReq;
    if (!isMemory(target, bytes)) {
        // Act as a PCI master abort does: reads give all ones, and writes are
        // dropped. gem5's buses would end the simulation instead.
        (warn)(csprintf("DMA of %d bytes at %#x is outside memory", bytes,
                        address));
        if (!write) {
            std::memset(data, 0xFF, bytes);
        }
        schedule(done, curTick());
    } else if (write && params().whole_lines && sys->isTimingMode() &&
               (target | bytes) % sys->cacheLineSize() != 0) {
        writePartOfLine(target, bytes, data, done);
    } else if (sys->bypassCaches()) {
        // Take no time. gem5 would charge only the first transfer, which finds
        // the memory's back door, so a restored run would lag behind the
        // original.
        dmaPort.dmaAction(command, target, bytes, nullptr, data, 0);
        schedule(done, curTick());
    } else {
        dmaPort.dmaAction(command, target, bytes, done, data, 0);
    }
}

/**
 * Writes part of a cache line. A timed read first takes the line from the
 * caches and spends the time that the write would. The bytes are then written
 * functionally.
 */
void
NvmeSsd::writePartOfLine(Addr target, uint32_t bytes, const uint8_t *data,
                         Event *done)
{
    const auto unused = std::make_shared<std::vector<uint8_t>>(bytes);
    auto *fetched = new EventFunctionWrapper(
        [this, target, unused, data, done] {
            sys->physProxy.writeBlob(target, data, unused->size());
            schedule(done, curTick());
        },
        "nvme.dma", true);
    PciFunction::dmaRead(target, bytes, fetched, unused->data());
}

void
NvmeSsd::sendMsi(uint64_t address, uint32_t data)
{
    if (!msiPort.send(
            address, data, [this] { ++inFlight; }, [this] { arrived(); })) {
        (warn)(csprintf("the interrupt %#x at %#x reaches no processor", data,
                        address));
    }
}

void(NvmeSsd::warn)(const std::string &text)
{
    warn("%s: guest error: %s", name(), text);
}

void
NvmeSsd::arrived()
{
    --inFlight;
    timeline().checkDrain();
}

void
NvmeSsd::serialize(CheckpointOut &cp) const
{
    flash::saveVersion(cp);
    PciFunction::serialize(cp);
    const std::string file = name() + ".nvme";
    SERIALIZE_SCALAR(file);
    enter([&] { nvme.saveCheckpoint(CheckpointIn::dir() + file); });
}

void
NvmeSsd::unserialize(CheckpointIn &cp)
{
    flash::checkVersion(*this, cp);
    PciFunction::unserialize(cp);
    std::string file;
    UNSERIALIZE_SCALAR(file);
    enter([&] { nvme.restoreCheckpoint(cp.getCptDir() + file); });
}

void
NvmeSsd::loadState(CheckpointIn &cp)
{
    // Restore the drive first, so that an error names the geometry setting
    // that changed, and not just the capacity.
    drivePort.part().loadState(cp);
    PciFunction::loadState(cp);
}

gemflash::Readings
NvmeSsd::readings()
{
    gemflash::Readings all;
    nvme.stats().read(all);
    return all;
}

void
NvmeSsd::regStats()
{
    PciFunction::regStats();
    mirror.declare(*this, readings());
}

void
NvmeSsd::preDumpStats()
{
    PciFunction::preDumpStats();
    mirror.update(readings());
}

void
NvmeSsd::resetStats()
{
    PciFunction::resetStats();
    nvme.stats().reset();
}

} // namespace gem5
