#pragma once

#include <array>
#include <deque>
#include <functional>

#include "gemflash/core/archive.hh"
#include "gemflash/core/huge_pages.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A table whose entries start as a formula, and take memory only once they or
 * their neighbours are used, so that a huge drive starts at once. A dense one
 * holds them all, and is faster. Only define() and makeDense() move entries.
 */
template <class Value> class FormulaTable
{
  public:
    using Formula = std::function<Value(size_t)>;

    explicit FormulaTable(size_t size = 0, Value each = {})
        : count(size), formula([each](size_t) { return each; }),
          directory(divideUp(size, ChunkSize))
    {}

    size_t size() const { return count; }

    /** Starts every entry anew. */
    void define(Formula given)
    {
        formula = std::move(given);
        chunks.clear();
        std::fill(directory.begin(), directory.end(), nullptr);
        for (size_t i = 0; i < dense.size(); ++i) {
            dense[i] = formula(i);
        }
    }

    void makeDense()
    {
        if (!dense.empty()) {
            return;
        }
        Table<Value> all(count);
        for (size_t i = 0; i < count; ++i) {
            all[i] = peek(i);
        }
        dense = std::move(all);
        directory = {};
        chunks.clear();
    }

    Value &operator[](size_t index) const
    {
        Value *all = dense.data();
        return all ? all[index] : chunkOf(index)[index % ChunkSize];
    }

    /** Takes no memory. */
    Value peek(size_t index) const
    {
        return isKept(index) ? (*this)[index] : formula(index);
    }

    /** Skips entries that can only be as the formula has them. */
    template <class Visitor> void forEachKept(Visitor visit) const
    {
        for (size_t first = 0; first < count; first += ChunkSize) {
            const size_t end =
                isKept(first) ? std::min(count, first + ChunkSize) : first;
            for (size_t i = first; i < end; ++i) {
                visit((*this)[i]);
            }
        }
    }

    /** As a vector of all the entries. */
    void visit(Archive &archive)
    {
        if (archive.loading() || !dense.empty()) {
            directory = {};
            chunks.clear();
            archive(dense);
            return;
        }
        uint64_t size = count;
        archive(size);
        for (size_t i = 0; i < count; ++i) {
            Value value = peek(i);
            archive(value);
        }
    }

  private:
    static constexpr size_t ChunkSize = 16;
    using Chunk = std::array<Value, ChunkSize>;

    bool isKept(size_t index) const
    {
        return !dense.empty() || directory[index / ChunkSize];
    }

    Chunk &chunkOf(size_t index) const
    {
        Chunk *&chunk = directory[index / ChunkSize];
        if (!chunk) {
            chunk = &chunks.emplace_back();
            const size_t first = index - index % ChunkSize;
            for (size_t i = 0; i < ChunkSize && first + i < count; ++i) {
                (*chunk)[i] = formula(first + i);
            }
        }
        return *chunk;
    }

    mutable Table<Value> dense;
    size_t count;
    Formula formula;
    mutable std::vector<Chunk *> directory;
    mutable std::deque<Chunk> chunks;
};

} // namespace gemflash
