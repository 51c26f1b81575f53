// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../../lib/CodeStore.sol";

contract CodeStoreMock {
    CodePointer public pointer;

    function write(bytes calldata data) external {
        pointer = CodeStore.write(data);
    }

    function read() external view returns (bytes memory) {
        return pointer.read();
    }
}
