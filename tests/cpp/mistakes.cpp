// Each MISTAKE must give one error, which has the words after it.
#include <cairn/cairn.hpp>

#include <functional>
#include <vector>

struct Undescribed {};

struct Needy {
    explicit Needy(int given) : number(given) {
    }
    int number;
};
CAIRN_CLASS(Needy, number)

struct Unsafe {
    virtual void act();
};
CAIRN_CLASS(Unsafe)

struct Game : virtual Unsafe {
#if MISTAKE == 1 /* Write CAIRN_CLASS for a class */
    std::vector<Undescribed> member;
#elif MISTAKE == 2 /* skip(member) */
    std::function<void()> member;
#elif MISTAKE == 3 /* cannot tell what this pointer points at */
    char *member;
#elif MISTAKE == 4 /* drop the const */
    const int member = 1;
#elif MISTAKE == 5 /* public default constructor */
    std::vector<Needy> member;
#elif MISTAKE == 6 /* Give it a default constructor */
    std::shared_ptr<Needy> member;
#elif MISTAKE == 7 /* virtual destructor */
    std::unique_ptr<Unsafe> member;
#elif MISTAKE == 8 /* cannot have a deleter */
    std::unique_ptr<Needy, void (*)(Needy *)> member{nullptr, nullptr};
#elif MISTAKE == 9 /* std::optional or a std::vector */
    std::unique_ptr<int> member;
#else
    std::vector<std::string> member;
#endif
    Needy needy{1};
};

#if MISTAKE == 10 /* without `virtual` */
CAIRN_CLASS(Game, base(Unsafe))
#elif MISTAKE == 11 /* no base of this one */
CAIRN_CLASS(Game, base(Needy))
#elif MISTAKE == 12 /* trivially copyable */
CAIRN_CLASS(Game, (member, .grid()))
#elif MISTAKE == 13 /* does not suit the member */
CAIRN_CLASS(Game, (member, .owned()))
#else
CAIRN_CLASS(Game, member, needy)
#endif

bool save(const Game &game) {
    return static_cast<bool>(cairn::context().save_file("game.cairn", game));
}
