/* Random legal play in a batch of PufferLib's Triple Triad, whose header is found in its unpacked source. */
#include <stdint.h>
#include "tripletriad.h"

#define EXPORTED __attribute__((visibility("default")))
enum { OBSERVATION = 114, CARDS = 5, SQUARES = 9 };

EXPORTED CTripleTriad *make(int count) {
    CTripleTriad *games = calloc(count, sizeof *games);
    float *observations = calloc(count * OBSERVATION, sizeof(float)), *rewards = calloc(count, sizeof(float));
    int *actions = calloc(count, sizeof(int));
    unsigned char *terminals = calloc(count, 1);
    for (int row = 0; row < count; row++) {
        games[row] = (CTripleTriad){observations + row * OBSERVATION, actions + row, rewards + row, terminals + row};
        init_ctripletriad(games + row);
        c_reset(games + row);
    }
    return games;
}

EXPORTED int step(CTripleTriad *games, int count) {
    static uint64_t state = 1;
    for (CTripleTriad *game = games; game < games + count; game++) {
        int legal[SQUARES + 1] = {0}, found = 0, placing = game->card_selected[0] >= 0;
        for (int choice = 0; choice < (placing ? SQUARES : CARDS); choice++) {
            legal[found] = placing * CARDS + choice;
            found += !(placing ? game->action_masks[CARDS + choice] : game->card_locations[0][choice]);
        }
        state = state * 6364136223846793005u + 1;
        game->actions[0] = legal[(state >> 32) * found >> 32];
        c_step(game);
    }
    return count;
}
