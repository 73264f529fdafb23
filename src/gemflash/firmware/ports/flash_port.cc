#include "gemflash/firmware/ports/flash_port.hh"

#include "gemflash/controller/piece.hh"
#include "gemflash/firmware/board.hh"

namespace gemflash::firmware
{

using Kind = Transaction::Kind;

static_assert(GF_FLASH_PROGRAM == int(Kind::Program) &&
              GF_FLASH_ERASE == int(Kind::Erase));

FlashPort::FlashPort(Board &whole, FlashPath &path, EventQueue &events)
    : array(whole.design.geometry, path), board(whole),
      geometry(whole.design.geometry),
      pageSectors(geometry.pageBytes / SectorBytes),
      stages(whole.design.settings, geometry, whole.hardware, path, events),
      queued(geometry.dies), joining(whole.design.facts.cores),
      passing(pageSectors)
{
    stages.reportTo(*this);
}

uint8_t *
FlashPort::memoryOf(const gf_flash &asked, uint32_t address, uint64_t bytes,
                    bool write, const char *what)
{
    return board.core(asked.memory_of)
        .hart.memory.require(address, bytes, write, what);
}

void
FlashPort::checkData(const gf_flash &asked, Kind kind, uint32_t flags)
{
    const bool reads = kind == Kind::Read;
    const uint32_t pages = reads ? 1 : geometry.normal.wordLinePages;
    const uint32_t sectors = reads ? asked.sectors : pages * pageSectors;
    if (flags & GF_FLASH_BYTES) {
        memoryOf(asked, asked.buffer, uint64_t(sectors) * SectorBytes, reads,
                 "a page's bytes");
    } else if (!(flags & GF_FLASH_TO_HOST)) {
        board.buffer.check(asked.buffer, sectors);
    }
    if (asked.spare_bytes == 0) {
        return;
    }
    const uint32_t room = board.design.facts.spare_bytes;
    if (uint64_t(asked.spare_offset) + asked.spare_bytes > room) {
        throw Fault(format("bad address: %u bytes at %u of a spare area of "
                           "%u; geometry.spare_size sets it",
                           asked.spare_bytes, asked.spare_offset, room));
    }
    memoryOf(asked, asked.spare, pages * asked.spare_bytes, reads,
             "a page's spare bytes");
}

void
FlashPort::start(const gf_flash &registers, uint32_t command, CodePlace place)
{
    const uint32_t flags = command & 0xf0;
    const auto kind = Kind(command - flags);
    const bool toHost = flags & GF_FLASH_TO_HOST;
    if (command - flags > GF_FLASH_ERASE ||
        (toHost && (kind != Kind::Read || flags & GF_FLASH_BYTES))) {
        throw Fault(format("bad flash operation: 0x%x", command));
    }
    array.begin(registers, kind);
    if (kind != Kind::Erase) {
        checkData(registers, kind, flags);
    }
    if (queued[registers.die]++ == board.design.facts.flash_queue) {
        throw Fault(format("full queue: die %u has its %u operations already",
                           registers.die, board.design.facts.flash_queue));
    }
    const HostPort::Handle waiter =
        toHost ? board.host.beginTransfer(registers.slot, Op::Read,
                                          registers.offset, registers.sectors)
               : board.host.beginWait(registers.slot);
    Job &job = jobs.take();
    job.kind = kind;
    job.asked = registers;
    job.flags = flags;
    job.place = place;
    job.command = waiter;
    job.issuer = board.host.issuerOf(waiter);

    std::vector<Job *> &together = joining[place.core];
    together.push_back(&job);
    if (!(flags & GF_FLASH_JOIN)) {
        for (Job *one : together) {
            send(*one);
        }
        together.clear();
        stages.dispatch();
    }
}

void
FlashPort::describeToChannel(Job &job) const
{
    const gf_flash &asked = job.asked;
    const bool background = job.flags & GF_FLASH_BACKGROUND;
    job.channel = asked.die / geometry.diesPerChannel;
    job.die = asked.die % geometry.diesPerChannel;
    job.at = FlashArray::addressOf(asked);
    job.owner = background ? FlashOp::Owner::Collection : FlashOp::Owner::Host;
    job.priority = job.kind == Kind::Read && !background
                       ? Transaction::Priority::Read
                       : Transaction::Priority::Ordered;
    const bool toHost = job.flags & GF_FLASH_TO_HOST;
    job.token = readToken(toHost ? Reader::Request : Reader::Buffer, 0);
    // This only picks the data's place in DRAM.
    job.first = {toHost ? job.id : asked.buffer / geometry.unitSectors};
    job.column = job.bytes = 0;
    job.members.clear();
    if (job.kind == Kind::Read) {
        // A code is decoded in whole codewords.
        const uint32_t step = board.hardware.ecc.enabled()
                                  ? board.design.settings.ecc_codeword
                                  : SectorBytes;
        job.column = asked.column * SectorBytes / step * step;
        job.bytes =
            divideUp((asked.column + asked.sectors) * SectorBytes, step) *
                step -
            job.column;
    } else if (job.kind == Kind::Program) {
        job.bytes = geometry.pageBytes;
        job.members.assign(geometry.normal.wordLine, {{}, 0, job.issuer});
    } else {
        job.at.page = 0;
    }
}

void
FlashPort::send(Job &job)
{
    job.failed = false;
    job.retry = 0;
    if (job.kind == Kind::Program) {
        const uint64_t bytes =
            uint64_t(geometry.pageBytes) * geometry.normal.wordLinePages;
        bytesProgrammed += bytes;
        board.stats.ftl.programmedBytes += bytes;
    }
    if (board.instant) {
        array.changeAtOnce(job.asked, job.kind);
        end(job);
        return;
    }
    describeToChannel(job);
    if (job.kind == Kind::Erase &&
        array.cellsOf(job.asked).checkErase(job.at) == Violation::WornOut) {
        job.failed = true;
        end(job);
        return;
    }
    if (job.kind == Kind::Read && !(job.flags & GF_FLASH_BACKGROUND)) {
        ++board.stats.ftl.hostPageReads;
    }
    stages.enqueue(job);
}

void
FlashPort::finished(Transaction &transaction)
{
    auto &job = static_cast<Job &>(transaction);
    GEMFLASH_CHECK(job.violation == Violation::None);
    if (board.design.ftl.hasFailed(job.asked.die, job.finished)) {
        ++board.stats.ftl.deadDieOperations;
        job.failed = true;
    }
    board.host.charge(job.command, job);
    Fabric &fabric = board.hardware.fabric;
    if (job.flags & GF_FLASH_TO_HOST && !job.failed && fabric.stagesReads()) {
        fabric.move({Fabric::Route::DramToHost, 0,
                     job.first.value * geometry.unitBytes,
                     uint64_t(job.asked.sectors) * SectorBytes, this, job.id});
    } else {
        end(job);
    }
}

void
FlashPort::end(Job &job)
{
    if (job.kind == Kind::Read) {
        load(job);
    } else if (job.kind == Kind::Program) {
        store(job);
    }
    array.end(job.asked, job.kind);
    --queued[job.asked.die];
    if (!(job.flags & GF_FLASH_TO_HOST)) {
        board.host.endWait(job.command);
    }
    (job.kind == Kind::Read ? board.host.readFailed
                            : board.host.writeFailed) |= job.failed;
    jobs.give(job);
    board.post(job.place.core, {job.asked.cookie, job.failed, job.failures});
}

void
FlashPort::store(const Job &job)
{
    const gf_flash &asked = job.asked;
    const uint32_t pages = geometry.normal.wordLinePages;
    const bool ofBytes = job.flags & GF_FLASH_BYTES;
    BlockContents &contents = array.contentsOf(asked);
    contents.append(ofBytes || job.failed ? nullptr
                                          : board.buffer.at(asked.buffer),
                    pages * pageSectors);
    for (uint32_t i = 0; i < pages && !job.failed; ++i) {
        if (const uint32_t size = geometry.pageBytes; ofBytes) {
            const uint8_t *bytes =
                memoryOf(asked, asked.buffer + i * size, size, false, "");
            contents.bytes[asked.page + i].assign(bytes, bytes + size);
        }
        if (const uint32_t size = asked.spare_bytes) {
            array.cellsOf(asked).writeSpare(
                {asked.plane, asked.block, asked.page + i}, asked.spare_offset,
                size,
                memoryOf(asked, asked.spare + i * size, size, false, ""));
        }
    }
}

void
FlashPort::load(const Job &job)
{
    const gf_flash &asked = job.asked;
    const PageAddress at = FlashArray::addressOf(asked);
    if (const uint32_t size = asked.spare_bytes) {
        array.cellsOf(asked).readSpare(
            at, asked.spare_offset, size,
            memoryOf(asked, asked.spare, size, true, ""));
    }
    const BlockContents &contents = array.contentsOf(asked);
    if (job.flags & GF_FLASH_BYTES) {
        // The host's data has no bytes, so it reads as an erased page does.
        const uint32_t size = asked.sectors * SectorBytes;
        uint8_t *into = memoryOf(asked, asked.buffer, size, true, "");
        const auto page = contents.bytes.find(asked.page);
        if (page == contents.bytes.end() || job.failed) {
            std::fill_n(into, size, 0xFF);
        } else {
            std::copy_n(&page->second[asked.column * SectorBytes], size, into);
        }
        return;
    }
    const bool toHost = job.flags & GF_FLASH_TO_HOST;
    Tag *into = toHost ? passing.data() : board.buffer.at(asked.buffer);
    if (job.failed) {
        std::fill_n(into, asked.sectors, NoData);
    } else {
        contents.read(asked.page * pageSectors + asked.column, asked.sectors,
                      into);
    }
    if (toHost) {
        board.host.send(job.command,
                        {asked.offset, asked.sectors, job.place, Origin::Flash,
                         asked.die, at},
                        into);
    }
}

void
FlashPort::visitOrder(Archive &archive)
{
    jobs.visitOrder(archive);
    archive(stages);
}

} // namespace gemflash::firmware
