#include "gemflash/firmware/cpu/hart.hh"

#include <cstring>

#include "gemflash/firmware/fault.hh"

namespace gemflash::firmware
{
namespace
{

// Division by 0, and its one overflow, give what the specification says.

uint32_t
quotientOf(int64_t a, int64_t b)
{
    return b == 0 ? ~0U : uint32_t(a / b);
}

uint32_t
remainderOf(int64_t a, int64_t b)
{
    return uint32_t(b == 0 ? a : a % b);
}

constexpr uint32_t Sp = 2;

} // namespace

Hart::Hart(const Program &loaded, const FirmwareSettings &settings)
    : pc(loaded.entry), memory(loaded, settings.sramBytes()), cache(settings),
      program(loaded), loadExtra(settings.load_cycles - 1),
      branchExtra(settings.branch_cycles - 1),
      multiplyExtra(settings.multiply_cycles - 1),
      divideExtra(settings.divide_cycles - 1)
{
    x[Sp] = memory.stackTop();
    for (uint32_t at = GF_SRAM; at < program.codeEnd; at += 4) {
        code.push_back(decodeAt(at));
        functionOf.push_back(program.functionAt(at));
    }
    code.push_back({Opcode::PastTheEnd});
    resetProfile();
}

Instruction
Hart::decodeAt(uint32_t address) const
{
    uint32_t word = 0;
    std::memcpy(&word, &program.image[address - GF_SRAM], sizeof word);
    return decode(word, address);
}

void
Hart::setBreakpoint(uint32_t address, bool set)
{
    code[(address - GF_SRAM) / 4] =
        set ? Instruction{Opcode::Breakpoint} : decodeAt(address);
}

inline void
Hart::chargeFunction(uint64_t ran, uint64_t spent)
{
    tallies[function].instructions += ran - charged.instructions;
    tallies[function].cycles += spent - charged.cycles;
    charged.instructions = ran;
    charged.cycles = spent;
}

/** Only a jump goes from one function to another. */
GEMFLASH_INLINE void
Hart::enterFunction(uint32_t address, uint64_t ran, uint64_t extra)
{
    if (const uint32_t word = (address - GF_SRAM) / 4;
        word < functionOf.size()) {
        chargeFunction(ran, ran + extra);
        function = functionOf[word];
        tallies[function].calls +=
            address == program.functions[function].start;
    }
}

GEMFLASH_INLINE Hart::Stop
Hart::leaveAt(uint32_t address, uint64_t ran, uint64_t extra, Stop why)
{
    pc = address;
    instructions = ran;
    cycles = ran + extra;
    return why;
}

/** Firmware may keep further stacks elsewhere, which are its own affair. */
GEMFLASH_INLINE bool
Hart::leavesStack(uint32_t from, uint32_t to) const
{
    const uint32_t bottom = memory.stackTop() - GF_STACK_BYTES;
    return int32_t(to - bottom) < 0 && from - bottom <= GF_STACK_BYTES;
}

const std::vector<Tally> &
Hart::profile()
{
    chargeFunction(instructions, cycles);
    return tallies;
}

void
Hart::resetProfile()
{
    tallies.assign(program.functions.size(), {});
    charged = {instructions, cycles};
    function = program.functionAt(pc);
}

void
Hart::refuseInstruction() const
{
    uint32_t word = 0;
    std::memcpy(&word, &program.image[pc - GF_SRAM], sizeof word);
    constexpr uint32_t Ebreak = 0x00100073;
    throw Fault(format("illegal instruction: 0x%08x %s", word,
                       word == Ebreak ? "is ebreak, the compiler's trap"
                                      : "is not among the core's RV32IM"));
}

/** For an access that is not to memory. */
Hart::Stop
Hart::reachRegister(const Instruction &one, uint32_t bytes, bool write)
{
    const uint32_t address = x[one.rs1] + one.immediate;
    const bool inRegisters = address - GF_REGISTERS < sizeof(gf_registers);
    if (inRegisters && bytes == 4 && address % 4 == 0) {
        access = {address - GF_REGISTERS, write, x[one.rs2]};
        target = one.rd;
        return Stop::Register;
    }
    throw Fault(format("bad address: a %s of %u bytes at 0x%08x: %s",
                       write ? "store" : "load", bytes, address,
                       address % bytes ? "it is not aligned"
                       : inRegisters   ? "a register is a whole word"
                                       : memory.whatIsAt(address).c_str()));
}

/** A load or store. False if it is not to memory, and so was not made. */
template <class Value>
GEMFLASH_INLINE bool
Hart::transfer(const Instruction &one, bool write, Stop &stop)
{
    const uint32_t address = x[one.rs1] + one.immediate;
    const uint32_t top = memory.stackTop();
    uint8_t *bytes = nullptr;
    if (address % sizeof(Value) != 0) {
        return false;
    }
    if (address < top && address >= (write ? memory.writableFrom : GF_SRAM)) {
        bytes = &memory.sram[address - GF_SRAM];
        stores += write && address < top - GF_STACK_BYTES;
    } else if (address - GF_DRAM < memory.dramBytes) {
        bytes = memory.dram + (address - GF_DRAM);
        stores += write;
        if (!cache.access(address, write)) {
            ++tallies[function].misses;
            stop = stopsAtMiss ? Stop::Miss : stop;
        }
    } else {
        return false;
    }
    auto value = Value(x[one.rs2]);
    if (write) {
        std::memcpy(bytes, &value, sizeof value);
    } else {
        std::memcpy(&value, bytes, sizeof value);
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): lb extends the sign.
        x[one.rd] = uint32_t(value);
    }
    return true;
}

/**
 * For speed, instructions are counted only at jumps, by the distance from the
 * last one. And each ends in a jump of its own to the next one's label, which
 * this machine predicts far better than the one jump of a switch.
 */
template <bool Single>
Hart::Stop
Hart::execute(uint64_t limit)
{
    const Instruction *const first = code.data();
    const uint32_t words = code.size() - 1;
    const Instruction *at = first + (pc - GF_SRAM) / 4;
    const Instruction *uncounted = at;
    uint64_t ran = instructions;
    uint64_t extra = cycles - instructions;
    Stop stop = Stop::Limit;
    uint32_t to = 0;

    // clang-format off
#define LABEL(name) &&name,
    static const void *const Labels[] = {GEMFLASH_EACH_OPCODE(LABEL)};

// The operands, and the instruction's own address.
#define A x[at->rs1]
#define B x[at->rs2]
#define K at->immediate
#define HERE uint32_t(GF_SRAM + 4 * (at - first))

// The ways in which an instruction ends.
#define LEAVE(why) leaveAt(HERE, ran + (at - uncounted), extra, why)
#define DISPATCH goto *Labels[size_t(at->op)]
#define NEXT ++at; if (Single) { return LEAVE(stop); } DISPATCH
#define GIVE(value) x[at->rd] = (value); NEXT
#define COSTING(more, value) extra += (more); GIVE(value)
#define JUMP                                                                  \
    if ((to - GF_SRAM) / 4 >= words || to % 4 != 0) { goto Astray; }          \
    ran += at - uncounted + 1;                                                \
    extra += branchExtra;                                                     \
    uncounted = at = first + (to - GF_SRAM) / 4;                              \
    if (Single || ran >= limit) { return LEAVE(stop); }                       \
    DISPATCH
#define BRANCH_IF(taken) if (taken) { to = K; JUMP; } NEXT
#define ACCESS(Value, write)                                                  \
    if (!transfer<Value>(*at, write, stop)) {                                 \
        LEAVE(stop);                                                          \
        return reachRegister(*at, sizeof(Value), write);                      \
    }                                                                         \
    extra += (write) ? 0 : loadExtra;                                         \
    if (stop == Stop::Miss) { ++at; return LEAVE(stop); }                     \
    NEXT

    DISPATCH;

Constant: GIVE(K);
Addi: GIVE(A + K);
Slti: GIVE(int32_t(A) < int32_t(K));
Sltiu: GIVE(A < K);
Xori: GIVE(A ^ K);
Ori: GIVE(A | K);
Andi: GIVE(A & K);
Slli: GIVE(A << K);
Srli: GIVE(A >> K);
Srai: GIVE(int32_t(A) >> K);
Add: GIVE(A + B);
Sub: GIVE(A - B);
Sll: GIVE(A << B % 32);
Slt: GIVE(int32_t(A) < int32_t(B));
Sltu: GIVE(A < B);
Xor: GIVE(A ^ B);
Srl: GIVE(A >> B % 32);
Sra: GIVE(int32_t(A) >> B % 32);
Or: GIVE(A | B);
And: GIVE(A & B);

Mul: COSTING(multiplyExtra, A * B);
Mulh: COSTING(multiplyExtra, int64_t(int32_t(A)) * int32_t(B) >> 32);
Mulhsu: COSTING(multiplyExtra, int64_t(int32_t(A)) * int64_t(B) >> 32);
Mulhu: COSTING(multiplyExtra, uint64_t(A) * B >> 32);
Div: COSTING(divideExtra, quotientOf(int32_t(A), int32_t(B)));
Divu: COSTING(divideExtra, B == 0 ? ~0U : A / B);
Rem: COSTING(divideExtra, remainderOf(int32_t(A), int32_t(B)));
Remu: COSTING(divideExtra, B == 0 ? A : A % B);

Lb: ACCESS(int8_t, false);
Lh: ACCESS(int16_t, false);
Lw: ACCESS(uint32_t, false);
Lbu: ACCESS(uint8_t, false);
Lhu: ACCESS(uint16_t, false);
Sb: ACCESS(uint8_t, true);
Sh: ACCESS(uint16_t, true);
Sw: ACCESS(uint32_t, true);

Beq: BRANCH_IF(A == B);
Bne: BRANCH_IF(A != B);
Blt: BRANCH_IF(int32_t(A) < int32_t(B));
Bge: BRANCH_IF(int32_t(A) >= int32_t(B));
Bltu: BRANCH_IF(A < B);
Bgeu: BRANCH_IF(A >= B);

Jal:
    to = K;
    x[at->rd] = HERE + 4;
    enterFunction(to, ran + (at - uncounted) + 1, extra + branchExtra);
    JUMP;
Jalr:
    to = (A + K) & ~1U;
    x[at->rd] = HERE + 4;
    enterFunction(to, ran + (at - uncounted) + 1, extra + branchExtra);
    JUMP;

MoveStack:
    if (leavesStack(A, A + B + K)) {
        LEAVE(stop);
        throw Fault(format("bad address: the stack has outgrown its %u bytes",
                           GF_STACK_BYTES));
    }
    GIVE(A + B + K);
Wfi:
    access.write = true;
    return LEAVE(Stop::Sleep);
Breakpoint:
    return LEAVE(Stop::Breakpoint);
Illegal:
    LEAVE(stop);
    refuseInstruction();
PastTheEnd:
    LEAVE(stop);
    pc -= 4;
    throw Fault("bad address: it ran off the end of its code");
Astray:
    LEAVE(stop);
    throw Fault(
        format("bad address: a jump to 0x%08x, where there is no code", to));

#undef LABEL
#undef A
#undef B
#undef K
#undef HERE
#undef LEAVE
#undef DISPATCH
#undef NEXT
#undef GIVE
#undef COSTING
#undef JUMP
#undef BRANCH_IF
#undef ACCESS
    // clang-format on
}

Hart::Stop
Hart::run(uint64_t limit)
{
    return execute<false>(limit);
}

Hart::Stop
Hart::step()
{
    return execute<true>(0);
}

} // namespace gemflash::firmware
