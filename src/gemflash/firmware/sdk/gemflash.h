/*
 * The drive's controller, as firmware sees it. The simulator includes this
 * file too, so the two sides cannot disagree. docs/firmware.md is the guide.
 *
 * Every register is a 32-bit word, and each core has its own set. Most only
 * hold a value, and keep it. Those marked "Acts" do something when they are
 * read or written, with the values that their neighbours hold at that moment.
 */
#pragma once

#include <stdint.h>

/* Of this interface. The start-up code declares it to the simulator. */
#define GF_VERSION 1

/* A core's address space. It shares none of its memory with other cores. */
#define GF_SRAM 0x00010000u /* Code, variables and, at the top, the stack. */
#define GF_REGISTERS 0x04000000u
#define GF_DRAM 0x10000000u /* Tables, behind the cache. It starts as 0. */
#define GF_STACK_BYTES 16384u

#define GF_NONE 0xffffffffu
#define GF_SLOTS 1024u /* Host commands that can be open at once. */
#define GF_MAIL_WORDS 8u
#define GF_PARAMETERS 8u

/* Read only. Sectors have 512 bytes. */
struct gf_facts
{
    uint32_t core; /* This core's number, from 0. */
    uint32_t cores;
    uint32_t sram_bytes;

    uint32_t channels;
    uint32_t dies; /* Of the drive, numbered channel by channel. */
    uint32_t planes;
    uint32_t blocks;      /* Of a plane. */
    uint32_t good_blocks; /* Those that did not leave the factory bad. */
    uint32_t pages;       /* Of a block. */
    uint32_t page_sectors;
    uint32_t word_line_pages; /* The pages that one program writes. */
    uint32_t spare_bytes;     /* Beside each page. */
    uint32_t flash_queue;     /* Operations that a die may have under way. */

    uint32_t sectors; /* The drive's capacity. */
    /* ftl.mapping_unit. A trim empties the units that it wholly covers. */
    uint32_t unit_sectors;
    /*
     * The data buffer, which DMA and flash address by sector. Code cannot read
     * it: it holds a tag for each sector, by which reads are judged.
     */
    uint32_t buffer_sectors;

    /* What the drive's settings ask of the firmware. */
    uint32_t write_buffer_sectors; /* The part for the host's writes. */
    uint32_t buffer_timeout_us;
    uint32_t program_planes; /* Planes to program together: 1, or all. */
    uint32_t reserve_blocks; /* ftl.gc_free_blocks; 2 or more if they fail. */
    uint32_t gc_threshold;   /* ftl.gc_threshold, in thousandths. */
    uint32_t parameters[GF_PARAMETERS]; /* firmware.parameters: yours. */
};

enum gf_op
{
    GF_READ,
    GF_WRITE,
    GF_TRIM,
    GF_FLUSH
};

enum gf_status
{
    GF_SUCCESS,
    GF_MEDIA_ERROR, /* Only after some read of flash has failed. */
    GF_READ_ONLY    /* Only after some program or erase has failed. */
};

struct gf_host
{
    /* Acts: opens the oldest command and gives its slot, or GF_NONE. */
    uint32_t take;
    /* The command last taken. Only a flush has no sectors. */
    uint32_t op;
    uint32_t sector;
    uint32_t sectors;
    uint32_t fua; /* The write must be in flash before it completes. */

    uint32_t status;
    /* Acts: completes the command in this slot. Its transfers must be over. */
    uint32_t complete;
};

enum gf_transfer
{
    GF_HOST_TO_BUFFER,
    GF_BUFFER_TO_HOST,
    GF_ZEROS_TO_HOST,
    GF_BUFFER_TO_BUFFER,
    GF_ZEROS_TO_BUFFER
};

/* Data may move at any moment until the transfer's event. */
struct gf_dma
{
    uint32_t slot;
    uint32_t offset; /* In sectors, from the command's first. */
    uint32_t sectors;
    uint32_t from;   /* A sector of the buffer. */
    uint32_t to;     /* The same. */
    uint32_t cookie; /* Comes back as an event, unless it is GF_NONE. */
    uint32_t start;  /* Acts: starts a gf_transfer. */
};

enum gf_flash_op
{
    GF_FLASH_READ,    /* Some sectors of a page. */
    GF_FLASH_PROGRAM, /* The word line that starts at the page. */
    GF_FLASH_ERASE,

    /* Flags. A read goes to the command in `slot`, not to the buffer. */
    GF_FLASH_TO_HOST = 0x10,
    /* `buffer` is an address in memory, and the pages hold real bytes. */
    GF_FLASH_BYTES = 0x20,
    /* It waits for the next operation, to share a multi-plane command. */
    GF_FLASH_JOIN = 0x40,
    /* The drive's own work. Such a read does not pass queued programs. */
    GF_FLASH_BACKGROUND = 0x80
};

/*
 * A block's word lines are programmed in order, once between erases. A page is
 * not read until its program has ended. A block that is being erased has no
 * other operation under way. Bad blocks are neither programmed nor erased.
 */
struct gf_flash
{
    uint32_t die;
    uint32_t plane;
    uint32_t block;
    uint32_t page;
    uint32_t column;  /* A read's first sector within the page. */
    uint32_t sectors; /* How many it reads. */
    uint32_t buffer;
    /* The command that waits for this, or GF_NONE, and as for DMA. */
    uint32_t slot;
    uint32_t offset;
    /*
     * `spare_bytes` of each page's spare area, from `spare_offset`, move to or
     * from the address `spare`. They survive a failed read.
     */
    uint32_t spare;
    uint32_t spare_offset;
    uint32_t spare_bytes;
    uint32_t memory_of; /* The core that addresses refer to; at first, this. */
    uint32_t cookie;    /* As for DMA. */
    uint32_t start;     /* Acts: starts a gf_flash_op, with its flags. */
    uint32_t is_bad;    /* Acts: 1 if the block left the factory bad. */
};

/* A transfer or flash operation ends with an event for the core that began it.
 */
struct gf_events
{
    uint32_t take; /* Acts: gives the oldest event's cookie, or GF_NONE. */
    uint32_t failed;
    uint32_t retries; /* Of a read. */
};

struct gf_mail
{
    uint32_t message; /* The address of GF_MAIL_WORDS words. */
    uint32_t send;    /* Acts: mails them to the core of this number. */
    /* Acts: copies the oldest mail there; gives its sender, or GF_NONE. */
    uint32_t take;
};

/* What a core can wait for. */
enum gf_source
{
    GF_COMMAND = 1,
    GF_EVENT = 2,
    GF_MAIL = 4,
    GF_TIMER = 8
};

struct gf_system
{
    uint32_t version; /* Acts: declares GF_VERSION. */
    /* The sources that end a wfi. At first all, but commands only for core 0.
     */
    uint32_t wake_mask;
    uint32_t pending; /* Acts: gives those of them that have something. */
    /* Acts: clears GF_TIMER, and raises it again after so long, unless 0. */
    uint32_t timer_us;
    uint32_t now_us;     /* Acts: gives the time, which wraps round. */
    uint32_t dram_bytes; /* Acts: claims that much DRAM, in all. */
    uint32_t alive;      /* Acts: says that a long loop is not endless. */
    uint32_t halt;       /* Acts: stops this core for good. */

    uint32_t arguments; /* The address of printf's arguments. */
    uint32_t format;    /* Acts: makes a text of this format and those. */
    uint32_t print;     /* Acts: prints the text, with the time. */
    uint32_t panic;     /* Acts: ends the run with the text, as failed. */
    uint32_t refuse;    /* Acts: the same, as bad input. */
};

/* What only firmware knows. docs/reference.md has them, under ftl and buffer.
 */
enum gf_counter
{
    GF_HOST_UNITS,
    GF_MOVED_UNITS,
    GF_PADDED_UNITS,
    GF_TRIMMED_UNITS,
    GF_LOST_UNITS,
    GF_COLLECTIONS,
    GF_VICTIM_UNITS,
    GF_GROWN_BAD_BLOCKS,
    GF_ABSORBED_UNITS,
    GF_READ_MODIFY_UNITS,
    GF_READ_HITS,
    GF_STALLS,
    GF_TIMEOUTS,
    GF_YOURS, /* The first of four: stats.firmware.counter0, and so on. */
    GF_COUNTERS = GF_YOURS + 4
};

enum gf_level
{
    GF_VALID_UNITS,
    GF_FREE_GROUPS,
    GF_BUFFERED_UNITS, /* Written by the host, and not yet in flash. */
    GF_SPARE_USED,     /* Lost to bad blocks, in percent. 100 is read-only. */
    GF_LEVELS
};

struct gf_registers
{
    struct gf_facts facts;
    struct gf_host host;
    struct gf_dma dma;
    struct gf_flash flash;
    struct gf_events events;
    struct gf_mail mail;
    struct gf_system system;
    uint32_t count[GF_COUNTERS]; /* Acts: adds to a gf_counter. */
    uint32_t level[GF_LEVELS];   /* Acts: sets a gf_level. */
};

#ifndef __cplusplus

#include <stdbool.h>
#include <stddef.h>

/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
#define GF ((volatile struct gf_registers *)GF_REGISTERS)

/* Every core starts here. One that returns halts. */
int main(void);

/* Zeroed memory, never freed: in DRAM, or in SRAM while that has room. */
void *gf_table(size_t count, size_t size);
void *gf_allocate(size_t count, size_t size);

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

/*
 * The simulator does the formatting, so printing costs a few instructions. It
 * knows %d, %u, %x, %c, %s and %p, with flags, a width, and ll.
 */
void gf_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define printf(...) (gf_format(__VA_ARGS__), (void)(GF->system.print = 1))
#define panic(...) (gf_format(__VA_ARGS__), (void)(GF->system.panic = 1))
#define refuse(...) (gf_format(__VA_ARGS__), (void)(GF->system.refuse = 1))

/* Put it between memory and a register that reads or writes that memory. */
#define gf_barrier() __asm__ volatile("" ::: "memory")

/* Sleeps until a source of the wake mask has something. */
#define gf_sleep() __asm__ volatile("wfi" ::: "memory")

#endif
