#include "gemflash/firmware/register_file.hh"

#include <cstddef>
#include <cstring>

#include "gemflash/firmware/board.hh"
#include "gemflash/firmware/debug/printf.hh"

#define AT(name) offsetof(gf_registers, name)

namespace gemflash::firmware
{

const RegisterFile::Kinds RegisterFile::Reading = kindsWhen(false);
const RegisterFile::Kinds RegisterFile::Writing = kindsWhen(true);

RegisterFile::Kinds
RegisterFile::kindsWhen(bool writing) noexcept
{
    Kinds kinds;
    kinds.fill(Kind::Plain);
    const auto set = [&](Kind kind, std::initializer_list<size_t> offsets) {
        for (const size_t offset : offsets) {
            kinds[offset / 4] = kind;
        }
    };
    const auto whenRead = [=](Kind kind) {
        return writing ? Kind::ReadOnly : kind;
    };
    set(whenRead(Kind::Private), {AT(flash.is_bad), AT(system.now_us)});
    set(whenRead(Kind::Shared),
        {AT(host.take), AT(events.take), AT(mail.take), AT(system.pending)});
    if (writing) {
        std::fill_n(kinds.begin(), sizeof(gf_facts) / 4, Kind::ReadOnly);
        std::fill(kinds.begin() + AT(count) / 4, kinds.end(), Kind::Private);
        set(Kind::Private, {AT(system.version), AT(system.dram_bytes),
                            AT(system.format), AT(system.refuse)});
        set(Kind::Shared,
            {AT(host.complete), AT(dma.start), AT(flash.start), AT(mail.send),
             AT(system.timer_us), AT(system.alive), AT(system.halt),
             AT(system.print), AT(system.panic)});
    }
    return kinds;
}

RegisterFile::RegisterFile(Board &whole, Hart &owner, uint32_t number)
    : board(whole), hart(owner), core(number)
{
    values.facts = board.design.facts;
    values.facts.core = values.flash.memory_of = core;
    values.flash.slot = GF_NONE;
    values.system.wake_mask =
        GF_EVENT | GF_MAIL | GF_TIMER | (core == 0 ? GF_COMMAND : 0);
}

uint32_t
RegisterFile::sourcesPolledAt(uint32_t offset) const
{
    switch (offset) {
        case AT(host.take):
            return GF_COMMAND;
        case AT(events.take):
            return GF_EVENT;
        case AT(mail.take):
            return GF_MAIL;
        case AT(system.pending):
            return values.system.wake_mask;
        default:
            return 0;
    }
}

uint32_t
RegisterFile::pending() const
{
    return (board.host.hasCommand() ? GF_COMMAND : 0) |
           (endings.empty() ? 0 : GF_EVENT) | (mail.empty() ? 0 : GF_MAIL) |
           (timerRang ? GF_TIMER : 0);
}

RegisterFile::Effect
RegisterFile::act(uint32_t offset, Time now)
{
    const CodePlace place{core, hart.pc};
    uint32_t &word = wordAt(offset);
    switch (offset) {
        case AT(host.take):
            word = board.host.take(values.host, place);
            return word == GF_NONE ? Effect::None : Effect::Work;
        case AT(host.complete):
            board.host.complete(word, values.host.status, place);
            return Effect::Work;
        case AT(dma.start):
            checkUnread();
            board.dma.start(values.dma, word, place);
            return Effect::Work;
        case AT(flash.start):
            checkUnread();
            board.flash.start(values.flash, word, place);
            return Effect::Work;
        case AT(flash.is_bad):
            word = board.flash.array.stateOf(values.flash).factoryBad;
            return Effect::None;
        case AT(events.take):
            return takeEnding();
        case AT(mail.send):
            sendMail();
            return Effect::Work;
        case AT(mail.take):
            return takeMail();
        default:
            break;
    }
    if (offset >= AT(level)) {
        board.stats.levels[(offset - AT(level)) / 4] = word;
    } else if (offset >= AT(count)) {
        board.stats.count((offset - AT(count)) / 4, word);
    } else {
        return actOnSystem(offset, now);
    }
    return Effect::None;
}

RegisterFile::Effect
RegisterFile::actOnSystem(uint32_t offset, Time now)
{
    gf_system &system = values.system;
    switch (offset) {
        case AT(system.pending):
            system.pending = pending() & system.wake_mask;
            break;
        case AT(system.timer_us):
            timerRang = false;
            return Effect::SetTimer;
        case AT(system.now_us):
            system.now_us =
                uint32_t((board.timeBeforeRun + now) / Microsecond);
            break;
        case AT(system.dram_bytes):
            hart.memory.claim(system.dram_bytes);
            break;
        case AT(system.alive):
            return Effect::Work;
        case AT(system.halt):
            return Effect::Halt;
        case AT(system.format):
            text = formatFor(hart.memory, system.format, system.arguments);
            break;
        case AT(system.print):
            board.console.print(core, board.instant ? Never : now, text);
            break;
        case AT(system.panic):
            throw Fault("panic: " + printable(text));
        case AT(system.refuse):
            throw InputError(format("firmware: it refuses this drive: %s",
                                    printable(text).c_str()));
        case AT(system.version):
            if (system.version != GF_VERSION) {
                throw InputError(format(
                    "firmware: it was compiled for version %u of gemflash.h, "
                    "and this is %u; compile it again, or upgrade gemflash",
                    system.version, GF_VERSION));
            }
            break;
        default:
            break;
    }
    return Effect::None;
}

void
RegisterFile::checkUnread() const
{
    if (endings.size() + mail.size() >= Board::MostQueued) {
        throw Fault(format("full queue: core %u has left %zu events and mails "
                           "unread",
                           core, Board::MostQueued));
    }
}

RegisterFile::Effect
RegisterFile::takeEnding()
{
    if (endings.empty()) {
        values.events.take = GF_NONE;
        return Effect::None;
    }
    const Ending &first = endings.front();
    values.events = {first.cookie, first.failed, first.retries};
    endings.pop_front();
    return Effect::Work;
}

/** The copy is one burst, which takes a cycle for each word. */
uint8_t *
RegisterFile::message(bool write)
{
    hart.stall(GF_MAIL_WORDS);
    return hart.memory.require(values.mail.message, sizeof(Mail::words), write,
                               "a mail");
}

void
RegisterFile::sendMail()
{
    Core &receiver = board.core(values.mail.send);
    receiver.registers.checkUnread();
    Mail sent{core, {}};
    std::memcpy(sent.words.data(), message(false), sizeof sent.words);
    receiver.registers.mail.push_back(sent);
    receiver.stir();
}

RegisterFile::Effect
RegisterFile::takeMail()
{
    if (mail.empty()) {
        values.mail.take = GF_NONE;
        return Effect::None;
    }
    values.mail.take = mail.front().sender;
    std::memcpy(message(true), mail.front().words.data(), sizeof(Mail::words));
    mail.pop_front();
    return Effect::Work;
}

void
RegisterFile::visit(Archive &archive)
{
    archive.span(&wordAt(0), sizeof values / 4);
    archive(timerRang, endings, mail, text);
}

} // namespace gemflash::firmware

#undef AT
