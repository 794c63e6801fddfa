"""A user's module that has the name of one of Ballyhoo's folders."""

import ballyhoo


class FirstLegal(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)
