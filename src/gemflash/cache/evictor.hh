#pragma once

#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/core/index_lists.hh"

namespace gemflash
{

/** Stands between a cache and its eviction policy, and checks each choice. */
class Evictor
{
  public:
    using KeyOf = std::function<uint64_t(uint32_t frame)>;

    /** `name` is the value of the setting `key`. */
    Evictor(const char *key, const std::string &name,
            const SettingTexts &texts, uint64_t items)
        : policy(key, name, texts)
    {
        resize(items);
    }

    void resize(uint64_t items)
    {
        capacity = items;
        policy.ask<&EvictionPolicy::resize>(items);
    }
    uint64_t size() const { return held; }

    void admit(uint32_t frame, uint64_t key, bool dirty)
    {
        ++held;
        grownAt(states, frame) = dirty ? State::Dirty : State::Clean;
        policy.ask<&EvictionPolicy::admitted>(frame, key, dirty);
    }

    void hit(uint32_t frame, bool writes)
    {
        if (writes) {
            states[frame] = State::Dirty;
        }
        policy.ask<&EvictionPolicy::hit>(frame, states[frame] == State::Dirty);
    }

    void clean(uint32_t frame)
    {
        states[frame] = State::Clean;
        policy.ask<&EvictionPolicy::cleaned>(frame);
    }

    void remove(uint32_t frame)
    {
        --held;
        states[frame] = State::Empty;
        policy.ask<&EvictionPolicy::removed>(frame);
    }

    /** The frame that its cache should empty. There must be an item. */
    uint32_t choose()
    {
        const uint32_t frame = policy.ask<&EvictionPolicy::choose>();
        if (frame >= states.size() || states[frame] == State::Empty) {
            policy.refuse(format("frame %u, which holds nothing", frame));
        }
        return frame;
    }

    void showStats(StatGroup &group, const std::string &prefix) const
    {
        policy.showStats(group, prefix);
    }

    /** Another policy than the one that was saved is told of every item. */
    void visit(Archive &archive, const KeyOf &keyOf)
    {
        archive(states, held);
        const bool remembers = policy.visitState(archive);
        if (archive.loading()) {
            resize(capacity);
        }
        for (uint32_t frame = 0; !remembers && frame < states.size();
             ++frame) {
            if (states[frame] != State::Empty) {
                policy.ask<&EvictionPolicy::admitted>(
                    frame, keyOf(frame), states[frame] == State::Dirty);
            }
        }
    }

    /** Version 1 kept a list by last use. Each of its frames is `admit`ted. */
    template <class Admit>
    static void loadVersion1(Archive &archive, Admit admit)
    {
        IndexLists byUse;
        archive(byUse);
        for (uint32_t frame = byUse.front(); frame != NoIndex;
             frame = byUse.next(frame)) {
            admit(frame);
        }
    }

  private:
    enum class State : uint8_t
    {
        Empty,
        Clean,
        Dirty
    };

    Chosen<EvictionPolicy> policy;
    /** By frame. */
    std::vector<State> states;
    uint64_t held = 0;
    uint64_t capacity = 0;
};

} // namespace gemflash
