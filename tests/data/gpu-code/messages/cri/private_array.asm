//.kernel private_array
//.platform XE3P_CRI
//.thread_config numGRF=64, numAcc=4, numSWSB=32
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 2 "
//.full_options "-emitLocation -autoGRFSelection -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemption -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortonspill -maxGRFNum 256 -abortOnSpill 4 -enableBCR -forceBCR -bumpGRFForForceBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 90 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 2 -enableEfficient64b -GRFBumpUpNumber 2 "
//.instCount 44
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 
//.private memory size 128000


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0039    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0043    | :uq      |    0x8 | r2       | inline+0x0       |
// | V0044    | :uq      |    0x8 | r2+0x8   | inline+0x8       |
// | V0037    | :d x 3   |    0xC | r2+0x10  | inline+0x10      |
// | V0038    | :d x 3   |    0xC | r2+0x1C  | inline+0x1C      |
// | V0034    | :uq      |    0x8 | r2+0x28  | inline+0x28      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     and (1|M0)               acc0.0<1>:ud  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     mov (1|M0)               s0.2<1>:uq    r0.7<0;1,0>:uq                                        //  ALU pipe: int; 
(W)     mad (1|M0)               acc0.0<1>:ud  0x0:uw               acc0.0<0;0>:ud    0x40:uw              //  R_SYM_ADDR_16: __INTEL_PER_THREAD_OFF; ALU pipe: int; 
(W)     mov (16|M0)              r2.0<1>:ud    r1.0<1;1,0>:ud                                        //  ALU pipe: int; 
(W)     add (1|M0)               r63.0<1>:ud   acc0.0<0;1,0>:ud  0x0:ud                              //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     sendg.ugm (1|M0)         r1       r63:1  null:0  s0.16  0x281680 {A@1,$0} // rd:64 B; load.ugm.d32x16t.a32u.ovf.ca.ca.uc [s0.16+src0] // 
        nop                                                                                          // 
        nop                                                                                          // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     mov (1|M0)               s0.3<1>:uq    0x0:uq                                                //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: S0; 
(W)     mov (1|M0)               s0.7<1>:uq    r2.1<0;1,0>:uq                                        //  ALU pipe: int; 
// B002: Preds:{B001},  Succs:{B003}
// _main:
(W)     mov (16|M0)              r4.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     mov (8|M0)               r6.0<1>:w     0x76543210:v                               {A@1}      //  ALU pipe: int; $2
(W)     mul (1|M0)               r2.0<1>:d     r2.7<0;1,0>:d     r4.1<0;1,0>:d    {I@3}              //  ALU pipe: int; $7
(W)     add (8|M0)               r6.8<1>:w     r6.0<1;1,0>:w     8:w               {I@2}             //  ALU pipe: int; $3
        mov (32|M0)              r36.0<2>:uw   r1.0<1;1,0>:uw                   {$0.dst}             //  ALU pipe: int; $9
(W)     add (16|M0)              r6.16<1>:w    r6.0<1;1,0>:w     16:w               {I@2}            //  ALU pipe: int; $4
        add3 (32|M0)             r9.0<1>:d     r2.0<0;0>:d       r36.0<4;2>:uw     r2.4<0>:d        {I@2} //  ALU pipe: int; $9
        shl (32|M0)              r7.0<1>:d     r6.0<1;1,0>:uw    2:w               {I@2}             //  ALU pipe: int; $6
(W)     mov (1|M0)               r2.1<1>:d     0:w                                                   //  ALU pipe: int; $10
// B003: Preds:{B004, B002},  Succs:{B004, B005}
_0_004:
(W)     shl (1|M0)               r2.2<1>:d     r2.1<0;1,0>:d     2:w               {I@1}             //  ALU pipe: int; $13
        mad (32|M0)              r11.0<1>:d    r9.0<1;0>:d       r2.1<0;0>:d       r2.1<0>:d        {$1.src} //  ALU pipe: int; $12
        mad (32|M0)              r13.0<1>:d    r7.0<1;0>:d       r2.2<0;0>:d       32:w               {I@2} //  ALU pipe: int; $14
(W)     cmp (32|M0)   (lt)f0.0   null<1>:ud    r2.1<0;1,0>:ud    0x3E7:uw                            //  ALU pipe: int; $16
        sendg.ugm (32|M0)        null     r13:2  r11:2  s0.56  0xED004 {I@2,$1} // rd:0 B; store.ugm.d32.a32.wb.wb.uc surf[s0.56][src0] // $15
(W&~f0.0) jmpi                               _0_005                                                  // $17
// B004: Preds:{B003},  Succs:{B003}
_0_006:
(W)     add (1|M0)               r2.1<1>:d     r2.1<0;1,0>:d     1:w                                 //  ALU pipe: int; $19
(W)     jmpi                                 _0_004                                                  // $20
// B005: Preds:{B003},  Succs:{}
_0_005:
(W)     mul (1|M0)               r3.0<1>:q     r2.7<0;1,0>:ud    r4.1<0;1,0>:ud                      //  ALU pipe: int; $22
        mov (16|M0)              r16.0<1>:q    r1.0<1;1,0>:uw                                        //  ALU pipe: int; $23
        mov (16|M16)             r18.0<1>:q    r1.16<1;1,0>:uw                                       //  ALU pipe: int; $23
        add (32|M0)              r20.0<1>:q    r3.0<0;1,0>:q     r16.0<1;1,0>:q   {I@1}              //  ALU pipe: int; $24
(W)     mov (1|M0)               s0.2<1>:q     r2.5<0;1,0>:q                                         //  ALU pipe: int; $27
        add (32|M0)              r24.0<1>:q    r20.0<1;1,0>:q    r2.4<0;1,0>:ud   {I@2}              //  ALU pipe: int; $26
        sendg.ugm (32|M0)        r28      r24:4  null:0  s0.16  0x100000009000 {I@1,$2} // rd:128 B; load.ugm.d32.a64 [s0.16+0x4*src0] // $27
        shl (32|M0)              acc0.0<1>:d   r28.0<1;1,0>:d    2:w               {$2.dst}          //  ALU pipe: int; $28
        mad (32|M0)              r32.0<1>:d    r7.0<1;0>:d       acc0.0<1;0>:d     32:w               //  ALU pipe: int; $29
        sendg.ugm (32|M0)        r34      r32:2  null:0  s0.56  0x28D000 {I@1,$3} // rd:128 B; load.ugm.d32.a32.ovf.ca.ca.uc surf[s0.56][src0] // $30
        sendg.ugm (32|M0)        null     r24:4  r34:2  s0.16  0x100000009004 {$3} // rd:0 B; store.ugm.d32.a64 [s0.16+0x4*src0] // $31
(W)     sendg.gtwy (1|M0)        null     r0:1  null:0  0x0 {EOT,$4} // rd:0 B; end of thread        // $32
L640:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x2:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 34
//.accSubDef: 1
//.accSubUse: 1
//.accSubCandidateDef: 1
//.accSubCandidateUse: 1
//
//
//.singlePipeAtOneDistNum: 4
//.allAtOneDistNum: 3
//.syncInstCount: 0
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 2
//.AfterReadTokenDepCount: 1
