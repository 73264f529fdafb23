#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list_hook.hpp>

#include "gemflash/channel/transaction.hh"
#include "gemflash/media/issuer.hh"
#include "gemflash/media/tag.hh"

namespace gemflash
{

/** A channel's transaction, with what the layers above remember about it. */
struct alignas(CacheLine) FlashOp : Transaction
{
    /** The token of a map's read that wants one entry, not its page. */
    static constexpr uint64_t OneMapEntry = 1;

    /** What the operation is for. */
    enum class Owner : uint8_t
    {
        Host,
        Map,
        Collection,
        /** A stripe's parity, or a read that helps to rebuild another. */
        Parity
    };

    /** One of the units that a program writes. */
    struct Member
    {
        Unit unit;
        /** Its writer's own name for it. */
        uint32_t token;
        Issuer issuer;
    };

    /** When it left each stage of the controller; 0 for one skipped. */
    struct Passage
    {
        /** Never, if the controller has no such stages. */
        Time entered = Never;
        Time issued = 0;
        Time fetched = 0;
        Time encoded = 0;
        Time decoded = 0;
        Time delivered = 0;
        /** Meaningful only for a read that was `rebuilt`. */
        Time rebuilt = 0;
    };

    bool readsOneMapEntry() const
    {
        return kind == Kind::Read && owner == Owner::Map &&
               token == OneMapEntry;
    }

    /** A program may hold several issuers' units; this gives the first's. */
    Issuer firstIssuer() const
    {
        return kind == Kind::Read ? issuer
               : kind == Kind::Erase || members.empty()
                   ? DriveItself
                   : members.front().issuer;
    }

    uint32_t id = 0;
    uint32_t channel = 0;
    uint32_t group = 0;
    Owner owner = Owner::Host;
    /** The unit was lost earlier, so the read fails whatever flash gives. */
    bool lost = false;
    /** Set by the back end: the block reads so badly that it should move. */
    bool readsBadly = false;
    /** The read failed at first, and its stripe was tried in its place. */
    bool rebuilt = false;
    /** A read's attempts that failed before this one, whose level is `retry`.
     */
    uint8_t failures = 0;
    /** Groups that the FTL searched to find this one, which costs firmware. */
    uint32_t searched = 0;

    // A read fetches `count` units from `unit` on, for `issuer`. `token` is
    // the reader's own name for it.
    uint32_t count = 0;
    Unit unit;
    uint64_t token = 0;
    Issuer issuer;
    /** Which of its owner's like parts made it, such as which mover. */
    uint32_t worker = 0;
    Slot first;
    /** Links it into its domain's list of reads, unless it is collection's. */
    boost::intrusive::list_member_hook<
        boost::intrusive::link_mode<boost::intrusive::normal_link>>
        amongReads;
    Passage passage;
    boost::container::small_vector<Member, 1> members;
    /** In verify mode, one for each sector moved. */
    std::vector<Tag> tags;
};

} // namespace gemflash
