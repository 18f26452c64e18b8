// SPDX-License-Identifier: LGPL-2.1-or-later

// The stages that pull from other inputs.

import {isThenable} from './arguments.js';
import {AGAIN, END, PENDING, Stage, closeAll, isMark} from './stage.js';

// The cleanup closes `_inputs`, and drops `_funcs`: they may refer to the stage's own generator,
// which C would then keep alive for ever.
class Operator extends Stage {
    constructor(inputs, funcs = null) {
        super();
        this._inputs = inputs;
        this._funcs = funcs;
    }

    // For an input that has ended or failed, so that its close has nothing to wait for.
    _replaceInput(index, input) {
        this._inputs[index].close(false);
        this._inputs[index] = input;
    }

    _cleanUp(isBlocking) {
        this._funcs = null;
        return closeAll(this._inputs.splice(0), isBlocking);
    }
}

// Calls a function for each element, and awaits its result. Then decide(result, element) gives what
// to pass on, or AGAIN, or END.
export class Transform extends Operator {
    constructor(input, call, decide) {
        super([input], {call, decide});
        this._element = undefined;
    }

    _step(waiter) {
        const {call, decide} = this._funcs;

        if (this._isAwaiting) {
            const outcome = this._resume();
            return outcome === PENDING ? PENDING : decide(outcome, this._element);
        }

        const element = this._inputs[0].poll(waiter);
        if (isMark(element))
            return element;

        const result = call(element);
        if (!isThenable(result))
            return decide(result, element);
        this._element = element;
        return this._await(result);
    }
}

export class Take extends Operator {
    constructor(input, count) {
        super([input]);
        this._left = count;
    }

    _step(waiter) {
        const element = this._left > 0 ? this._inputs[0].poll(waiter) : END;

        if (!isMark(element))
            this._left--;
        return element;
    }
}

export class Concat extends Operator {
    constructor(inputs) {
        super(inputs);
        this._index = 0;
    }

    _step(waiter) {
        if (this._index === this._inputs.length)
            return END;

        const element = this._inputs[this._index].poll(waiter);
        if (element !== END)
            return element;
        this._replaceInput(this._index++, null);
        return AGAIN;
    }
}

// The elements of each source that an input gives.
export class Flatten extends Operator {
    constructor(sources, open) {
        super([null, sources], {open});
    }

    _step(waiter) {
        const inputs = this._inputs;

        if (inputs[0] === null) {
            const source = inputs[1].poll(waiter);
            if (isMark(source))
                return source;
            inputs[0] = this._funcs.open(source);
        }

        const element = inputs[0].poll(waiter);
        if (element !== END)
            return element;
        this._replaceInput(0, null);
        return AGAIN;
    }
}

// After a failure, goes on with the input that recover(exception) gives.
export class Catch extends Operator {
    constructor(input, recover) {
        super([input], {recover});
    }

    _step(waiter) {
        try {
            return this._inputs[0].poll(waiter);
        } catch (exception) {
            if (this._funcs === null)
                throw exception;
            this._replaceInput(0, this._funcs.recover(exception));
            this._funcs = null;
            return AGAIN;
        }
    }
}

// Gives an array of one element of each input. It waits for all at the same time.
export class Zip extends Operator {
    constructor(inputs) {
        super(inputs);
        this._row = inputs.map(() => PENDING);
    }

    _step(waiter) {
        const row = this._row;

        for (let i = 0; i < row.length; i++) {
            const element = row[i] === PENDING ? this._inputs[i].poll(waiter) : row[i];
            if (element === END || element === AGAIN)
                return element;
            row[i] = element;
        }
        if (row.includes(PENDING))
            return PENDING;
        this._row = row.map(() => PENDING);
        return row.length > 0 ? row : END;
    }
}

// Gives arrays. One ends when it has `count` elements, or before an element that startsGroup().
// What has been gathered comes before the end or a failure.
export class Gather extends Operator {
    constructor(input, count, startsGroup) {
        super([input], {startsGroup});
        this._count = count;
        this._group = [];
        this._held = null;
    }

    _step(waiter) {
        if (this._held !== null)
            throw this._held.exception;

        let element = END;
        try {
            element = this._inputs[0].poll(waiter);
        } catch (exception) {
            this._held = {exception};
            return this._takeGroup([]);
        }

        if (isMark(element))
            return element === END && this._group.length > 0 ? this._takeGroup([]) : element;
        if (this._funcs.startsGroup())
            return this._takeGroup([element]);
        return this._group.push(element) === this._count ? this._takeGroup([]) : AGAIN;
    }

    _takeGroup(next) {
        const group = this._group;

        this._group = next;
        return group.length > 0 ? group : AGAIN;
    }
}
